#include "execute/waiting.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/log.hpp"
#include "base/text.hpp"
#include "platform/signals.hpp"
#include "supervisor/worker_process.hpp"

namespace harness::execute {
namespace {

using base::Level;
using base::log;
using Clock = std::chrono::steady_clock;

constexpr Seconds shortest_pause{0.25};
constexpr Seconds longest_pause{60};

// "1 pending (Resources), 2 running".
std::string tally(const Jobs& jobs) {
  std::map<std::string, std::size_t> counts;
  for (const auto& [index, job] : jobs) {
    const bool has_reason = job.state == "PENDING" && job.reason != "None";
    ++counts[base::lower_case(job.state) + (has_reason ? " (" + job.reason + ')' : "")];
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [state, count] : counts) parts.push_back(fmt::format("{} {}", count, state));
  return fmt::format("{}", fmt::join(parts, ", "));
}

class JobWaiter {
 public:
  JobWaiter(const Slurm& slurm, const JobArray& array) : slurm_(slurm), array_(array) {}

  // The questions thin out while nothing happens.
  Waited keep(const std::function<Files()>& look_at_files) {
    for (Clock::time_point asked; true;) {
      const Seconds pause = std::min<Seconds>((asked - last_news_) / 2, longest_pause);
      if (slurm_.may_ask() && Clock::now() - asked >= pause) {
        if (is_over()) return waited_;
        asked = Clock::now();
      }
      if (platform::await_interrupt(shortest_pause)) cancel();
      const Files files = look_at_files();
      if (files == Files::complete) return waited_;
      if (files == Files::changed) last_news_ = Clock::now();
    }
  }

 private:
  // The jobs go on while the controller is away, so that is no reason to stop waiting.
  bool is_over() try {
    const Jobs jobs = slurm_.look(array_);
    for (const auto& [index, job] : jobs) waited_.jobs[index] = job;
    const bool have_ended =
        std::ranges::all_of(jobs, [](const auto& entry) { return entry.second.has_ended(); });
    if (!jobs.empty()) say(Level::info, fmt::format("job {}: {}", array_.id, tally(jobs)));
    return have_ended;
  } catch (const SlurmError& error) {
    say(Level::warning,
        fmt::format("still waiting for job {}, though {}", array_.id, error.what()));
    return false;
  }

  void cancel() {
    if (std::exchange(waited_.interrupted, true)) throw supervisor::Interrupted();
    log(Level::info, fmt::format("cancelling job {}", array_.id));
    try {
      slurm_.cancel(array_);
    } catch (const SlurmError& error) {
      log(Level::error, fmt::format("{}. Stop the jobs with `scancel {}`, or take them up again "
                                    "with --resume",
                                    error.what(), array_.id));
      throw supervisor::Interrupted();
    }
    last_news_ = Clock::now();
  }

  void say(Level level, const std::string& message) {
    if (std::exchange(last_said_, message) != message) log(level, message);
  }

  const Slurm& slurm_;
  const JobArray& array_;
  Waited waited_;
  std::string last_said_;
  Clock::time_point last_news_ = Clock::now();
};

}  // namespace

Waited wait_for(const Slurm& slurm, const JobArray& array,
                const std::function<Files()>& look_at_files) {
  return JobWaiter(slurm, array).keep(look_at_files);
}

}  // namespace harness::execute
