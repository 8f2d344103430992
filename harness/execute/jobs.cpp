#include "execute/jobs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <random>

#include "base/files.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "execute/gather.hpp"
#include "execute/join.hpp"
#include "execute/waiting.hpp"
#include "platform/signals.hpp"

namespace harness::execute {
namespace {

namespace fs = std::filesystem;
using base::Level;
using base::log;
using Indices = std::vector<std::uint64_t>;

// It is the same for every run. Whatever a user wrote comes as arguments, which no shell reads.
// It opens its own log, since sbatch's --output takes % and \ in a folder's name for a pattern.
constexpr const char* script = R"(#!/bin/sh
folder=$1 logs=$2 program=$3 command=$4 count=$5
shift 5
exec >>"$logs/shard-$SLURM_ARRAY_TASK_ID-of-$count.log" 2>&1
cd "$folder" || exit
exec "$program" "$command" --as-job "$SLURM_ARRAY_TASK_ID/$count" "$@"
)";

class Submission {
 public:
  Submission(const JobFolder& folder, std::uint64_t count, const JobSettings& settings,
             const supervisor::Workers& workers)
      : folder_(folder),
        count_(count),
        settings_(settings),
        workers_(workers),
        slurm_(workers.guardian),
        state_(folder.state()) {}

  // Handles what an earlier start left: its jobs, if it was killed, and its files.
  void take_over() {
    if (state_.script) state_.array = slurm_.find(*state_.script);
    if (state_.array && is_active(*state_.array)) {
      if (!settings_.resume) {
        throw std::runtime_error(fmt::format(
            "job {0} from an earlier start is still using '{1}'; add --resume to wait for it, or "
            "`scancel {0}`",
            state_.array->id, folder_.path().string()));
      }
      log(Level::info, fmt::format("waiting for job {}, from an earlier start", state_.array->id));
      wait(*state_.array, {});
    }
    if (!settings_.resume) {
      folder_.set_aside();
      settings_.on_fresh_start();
    } else if (state_.identity != settings_.identity) {
      if (!state_.identity.empty()) {
        log(Level::info,
            "every shard is submitted again: the settings, a plugin, an input or the commit "
            "changed");
      }
      folder_.remove_results();
    }
    state_ = {settings_.identity};
    folder_.save(state_);
  }

  void run(const Indices& indices) {
    if (platform::take_interrupt()) throw supervisor::Interrupted();
    for (const std::uint64_t index : indices) {
      for (const char* extension : {"log", "done"}) fs::remove(file(index, extension));
    }
    const JobArray array = submit(indices);
    log(Level::info, fmt::format("submitted {} of {} shards as job {}; their logs are in {}",
                                 indices.size(), count_, array.id, folder_.path().string()));
    state_ = {settings_.identity, array};
    try {
      folder_.save(state_);
    } catch (const std::runtime_error&) {
      slurm_.cancel(array);  // no later run could find them
      throw;
    }
    wait(array, indices);
    await_files();
    folder_.save({settings_.identity});
  }

  [[nodiscard]] bool was_interrupted() const { return waited_.interrupted; }

  [[nodiscard]] std::string fate_of(std::uint64_t index) const {
    const std::string name = fmt::format("its Slurm job {}_{}", array_id_, index);
    const auto found = waited_.jobs.find(index);
    if (found == waited_.jobs.end() || !found->second.has_ended())
      return name + " was cancelled or lost before the case finished";
    const Job& job = found->second;
    return fmt::format("{} ended as {}{} before the case finished{}", name, job.state,
                       job.node.empty() ? "" : " on " + job.node,
                       job.state == "CANCELLED" || fs::exists(file(index, "log"))
                           ? ""
                           : ", and left no log, so the node may not see the --out folder");
  }

  [[nodiscard]] std::string end_of_log(std::uint64_t index) const {
    constexpr std::size_t most = 1024;
    const std::string text = workers_.secrets.hidden(base::read_file_or_empty(file(index, "log")));
    const std::size_t start = text.size() <= most ? 0 : text.size() - most;
    return std::string(base::trim(std::string_view(text).substr(start)));
  }

 private:
  [[nodiscard]] fs::path file(std::uint64_t index, const char* extension) const {
    return shard_file(folder_.path(), index, count_, extension);
  }

  [[nodiscard]] bool is_active(const JobArray& array) const {
    return std::ranges::any_of(slurm_.look(array),
                               [](const auto& entry) { return !entry.second.has_ended(); });
  }

  // A busy controller may take the job and answer too late. The script's name then finds the job,
  // here or at the next start.
  JobArray submit(const Indices& indices) {
    const std::string name = fmt::format("job-{:08x}.sh", std::random_device()());
    const fs::path script_file = folder_.path() / name;
    base::replace_file(script_file, script);
    folder_.save({.identity = settings_.identity, .script = name});
    try {
      const JobArray array = slurm_.submit(sbatch_arguments(indices, script_file));
      fs::remove(script_file);
      return array;
    } catch (const SlurmError& error) {
      fs::remove(script_file);
      if (const auto array = find_lost_job(name, error)) return *array;
      throw;
    }
  }

  std::optional<JobArray> find_lost_job(const std::string& name, const SlurmError& error) {
    const std::string said = base::lower_case(error.what());
    const bool timed_out = said.find("timed out") != std::string::npos ||
                           said.find("didn't answer") != std::string::npos;
    if (timed_out)
      log(Level::warning, fmt::format("{}; looking whether the job was submitted", error.what()));
    for (int look = 0; look < (timed_out ? 4 : 1); ++look) {
      try {
        if (auto array = slurm_.find(name)) return array;
      } catch (const SlurmError& other) {
        log(Level::debug, other.what());  // sbatch's own error says more
      }
    }
    return std::nullopt;
  }

  // Of two options with one name sbatch takes the later, and any option wins over SBATCH_EXPORT.
  [[nodiscard]] std::vector<std::string> sbatch_arguments(const Indices& indices,
                                                          const fs::path& script_file) const {
    std::vector<std::string> arguments{"--job-name=" + settings_.name, "--output=/dev/null",
                                       "--export=ALL"};
    arguments.insert(arguments.end(), settings_.sbatch.begin(), settings_.sbatch.end());
    arguments.insert(
        arguments.end(),
        {fmt::format("--array={}", fmt::join(indices, ",")), script_file, fs::current_path(),
         folder_.path(), base::executable_path(), settings_.command, std::to_string(count_)});
    arguments.insert(arguments.end(), settings_.arguments.begin(), settings_.arguments.end());
    return arguments;
  }

  // The folder changes when a job starts, and when it writes its results.
  void wait(const JobArray& array, const Indices& indices) {
    fs::file_time_type changed;
    array_id_ = array.id;
    waited_ = wait_for(slurm_, array, [&] {
      std::error_code unreachable;
      const auto before = std::exchange(changed, fs::last_write_time(folder_.path(), unreachable));
      const auto is_done = [&](std::uint64_t index) {
        return fs::exists(file(index, "done"), unreachable) &&
               fs::exists(file(index, "json"), unreachable);
      };
      if (!indices.empty() && std::ranges::all_of(indices, is_done)) return Files::complete;
      return before == changed ? Files::unchanged : Files::changed;
    });
  }

  // NFS may show a new file to other machines up to a minute late.
  void await_files() {
    const auto is_late = [&](const auto& entry) {
      return entry.second.state == "COMPLETED" && !fs::exists(file(entry.first, "json"));
    };
    for (int second = 0; second < 60 && !waited_.interrupted; ++second) {
      if (std::ranges::none_of(waited_.jobs, is_late)) return;
      waited_.interrupted = platform::await_interrupt(Seconds(1));
    }
  }

  const JobFolder& folder_;
  std::uint64_t count_;
  const JobSettings& settings_;
  const supervisor::Workers& workers_;
  Slurm slurm_;
  JobState state_;
  std::string array_id_;
  Waited waited_;
};

}  // namespace

template <class Document>
Joined<Document> run_as_jobs(const Document& blank, const JobFolder& folder,
                             const JobSettings& settings, const supervisor::Workers& workers) {
  Submission submission(folder, blank.shard.value_or(results::Shard{}).count, settings, workers);
  submission.take_over();
  ShardResults<Document> gathering(blank, folder.path());
  if (const Indices wanted = gathering.unfinished();
      !wanted.empty() && !submission.was_interrupted()) {
    submission.run(wanted);
    gathering = {blank, folder.path()};
  }
  const Indices lost = submission.was_interrupted() ? Indices{} : gathering.unfinished();
  for (const std::uint64_t index : lost)
    gathering.give_up(index, submission.fate_of(index), submission.end_of_log(index));
  Joined<Document> joined{join(gathering.take_parts()), !lost.empty()};
  if (submission.was_interrupted()) joined.whole.complete = false;
  return joined;
}

template Joined<results::Results> run_as_jobs(const results::Results&, const JobFolder&,
                                              const JobSettings&, const supervisor::Workers&);
template Joined<results::Comparison> run_as_jobs(const results::Comparison&, const JobFolder&,
                                                 const JobSettings&, const supervisor::Workers&);

}  // namespace harness::execute
