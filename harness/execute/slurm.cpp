#include "execute/slurm.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <regex>
#include <system_error>

#include "base/log.hpp"
#include "base/text.hpp"
#include "platform/child.hpp"
#include "platform/signals.hpp"
#include "supervisor/worker_process.hpp"

namespace harness::execute {
namespace {

std::vector<std::string> about(const JobArray& array, std::vector<std::string> command) {
  if (!array.cluster.empty()) command.insert(command.begin() + 1, "--clusters=" + array.cluster);
  return command;
}

}  // namespace

bool Job::has_ended() const {
  // From "Job state codes" in squeue(1).
  constexpr auto last_states = std::to_array<std::string_view>(
      {"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY",
       "PREEMPTED", "REVOKED", "TIMEOUT"});
  return std::ranges::count(last_states, state) > 0;
}

JobArray Slurm::submit(const std::vector<std::string>& arguments) const {
  std::vector<std::string> command{"sbatch", "--parsable"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  const std::regex answer(R"((\d{1,10})(?:;(\S{1,200}))?)");
  JobArray array;
  for (const std::string& line : base::split(ask(command), '\n')) {
    if (std::smatch match; std::regex_match(line, match, answer)) {
      array = {match[1], match[2]};
    } else if (!line.empty()) {
      base::log(base::Level::info, line);
    }
  }
  if (array.id.empty()) throw SlurmError("sbatch gave no job's id");
  return array;
}

Jobs Slurm::look(const JobArray& array) const {
  std::string listing;
  try {
    listing = queue(array, {"--array", "--jobs=" + array.id, "--format=%K|%T|%N|%r"});
  } catch (const SlurmError& error) {
    if (std::string_view(error.what()).find("Invalid job id") == std::string_view::npos) throw;
  }
  Jobs jobs;
  for (const std::string& line : base::split(listing, '\n')) {
    const std::vector<std::string> cells = base::split(line, '|');
    if (cells.size() < 4) continue;
    if (const auto index = base::parse_int(cells[0]))
      jobs[static_cast<std::uint64_t>(*index)] = {cells[1], cells[2], cells[3]};
  }
  return jobs;
}

std::optional<JobArray> Slurm::find(const std::string& script_name) const {
  for (const std::string& line : base::split(queue({}, {"--all", "--format=%F|%o"}), '\n')) {
    const std::string id = line.substr(0, line.find('|'));
    if (base::parse_int(id) && line.find(script_name) != std::string::npos) return JobArray{id};
  }
  return std::nullopt;
}

std::string Slurm::queue(const JobArray& array, std::vector<std::string> options) const {
  using namespace std::chrono_literals;
  if (!may_ask() && platform::await_interrupt(next_question_ - Clock::now()))
    throw supervisor::Interrupted();
  options.insert(options.begin(),
                 {"squeue", "--noheader", "--states=all", fmt::format("--user={}", ::getuid())});
  next_question_ = Clock::now() + 10s + 100ms;  // with room for a command that is slow to start
  return ask(about(array, std::move(options)));
}

void Slurm::cancel(const JobArray& array) const {
  std::ignore = ask(about(array, {"scancel", "--quiet", array.id}));
}

std::string Slurm::ask(const std::vector<std::string>& command) const {
  // People set these for their own use. They would hide our jobs, or keep sbatch from returning.
  const base::Launch launch{.command = command, .unset = {"SQUEUE_", "SCANCEL_", "SBATCH_WAIT="}};
  try {
    const auto [exit, text] =
        platform::run_captured(launch, true, std::chrono::minutes(5), guardian_);
    if (!exit) throw SlurmError(command[0] + " didn't answer in five minutes");
    if (!exit->is_clean())
      throw SlurmError(fmt::format("{} failed: {}", command[0], base::trim(text)));
    return text;
  } catch (const std::system_error& error) {
    throw SlurmError(fmt::format("{}; --slurm needs Slurm's commands on PATH", error.what()));
  }
}

}  // namespace harness::execute
