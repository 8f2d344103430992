#include "worker/system_counters.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>

namespace harness::worker {
namespace {

constexpr std::string_view page_faults = results::system_counters[0];
constexpr std::string_view context_switches = results::system_counters[1];

// A descendant that is orphaned takes its counts away with it.
std::uint64_t rise(std::uint64_t from, std::uint64_t to) { return to - std::min(from, to); }

}  // namespace

SystemCounters::SystemCounters(std::vector<std::string> names) : names_(std::move(names)) {
  for (const std::string& name : names_) {
    if (name == page_faults || name == context_switches) continue;
    try {
      hardware_.emplace(name, Hardware{platform::HardwareCounter(name)});
    } catch (const std::runtime_error& error) {
      refusals_[name] = error.what();
    }
  }
}

// The CPU's are read nearest to the body, so that they don't count the reading of the kernel's.
void SystemCounters::start() {
  if (at_start_) return;
  at_start_ = platform::kernel_counts();
  for (auto& [name, one] : hardware_) one.at_start = one.counter.read();
}

// Reading the counts of running children takes long enough to let a loader's workers get ahead, so
// it is then left until the end of the block.
void SystemCounters::end_sample(std::uint64_t iterations, bool has_reset) {
  iterations_ += iterations;
  if (has_reset || !platform::has_children()) stop();
}

void SystemCounters::stop() {
  if (!at_start_) return;
  for (auto& [name, one] : hardware_) {
    const platform::HardwareCounter::Reading now = one.counter.read();
    one.total.count += rise(one.at_start.count, now.count);
    one.total.time_wanted += rise(one.at_start.time_wanted, now.time_wanted);
    one.total.time_counted += rise(one.at_start.time_counted, now.time_counted);
  }
  const platform::KernelCounts now = platform::kernel_counts();
  total_.page_faults += rise(at_start_->page_faults, now.page_faults);
  total_.context_switches += rise(at_start_->context_switches, now.context_switches);
  at_start_.reset();
}

void SystemCounters::report(Ledger& ledger) const {
  if (iterations_ == 0) return;
  std::map<std::string, std::vector<std::string>> lacking;  // by the reason
  for (const std::string& name : names_) {
    auto count =
        static_cast<double>(name == page_faults ? total_.page_faults : total_.context_switches);
    if (refusals_.contains(name)) {
      lacking[refusals_.at(name)].push_back(name);
      continue;
    }
    if (hardware_.contains(name)) {
      const auto [counted, time_wanted, time_counted] = hardware_.at(name).total;
      if (time_counted == 0) {
        lacking["other programs held all the CPU's counters"].push_back(name);
        continue;
      }
      count = static_cast<double>(counted) * static_cast<double>(time_wanted) /
              static_cast<double>(time_counted);
    }
    ledger.set_counter(name,
                       {count / static_cast<double>(iterations_), {"", results::Better::lower}});
  }
  for (const auto& [reason, names] : lacking) {
    ledger.add(results::Finding{"counters", results::Severity::warning,
                                fmt::format("can't count {}: {}", fmt::join(names, ", "), reason)});
  }
}

}  // namespace harness::worker
