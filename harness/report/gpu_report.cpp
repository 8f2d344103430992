#include "report/gpu_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "stats/summary.hpp"

namespace harness::report {
namespace {

using results::GpuState;
using States = std::vector<const GpuState*>;  // of one GPU, in each process

template <class T>
std::vector<double> known(const States& states, std::optional<T> GpuState::* member) {
  std::vector<double> numbers;
  for (const GpuState* state : states) {
    const std::optional<T>& figure = state->*member;
    if (!figure) continue;
    if constexpr (std::is_same_v<T, Bytes>) {
      numbers.push_back(static_cast<double>(figure->count));
    } else {
      numbers.push_back(static_cast<double>(*figure));
    }
  }
  return numbers;
}

std::set<std::string> all_of(const States& states, std::vector<std::string> GpuState::* member) {
  std::set<std::string> all;
  for (const GpuState* state : states) all.insert((state->*member).begin(), (state->*member).end());
  return all;
}

results::Section section_of(const States& states, const std::string& title) {
  results::Section section{.title = title, .kind = results::SectionKind::list};
  if (const auto& name = states.front()->name) section.items.push_back({"name", *name});
  section.items.push_back({"id", states.front()->id});
  const auto add = [&](const char* name, auto member, double quantile, const char* unit) {
    std::vector<double> numbers = known(states, member);
    std::ranges::sort(numbers);
    if (!numbers.empty())
      section.items.push_back({name, stats::quantile_of_sorted(numbers, quantile), unit});
  };
  add("clock", &GpuState::clock_mhz, 0.5, "MHz");
  add("lowest clock", &GpuState::lowest_clock_mhz, 0, "MHz");
  add("clock limit", &GpuState::max_clock_mhz, 1, "MHz");
  add("memory clock", &GpuState::memory_clock_mhz, 1, "MHz");
  add("power", &GpuState::watts, 0.5, "W");
  add("power limit", &GpuState::watts_limit, 1, "W");
  add("highest temperature", &GpuState::celsius, 1, "°C");
  add("peak memory", &GpuState::peak_memory, 1, "B");
  add("peak memory of all processes", &GpuState::peak_memory_of_all, 1, "B");
  return section;
}

void warn_of_throttling(results::Case& result, const States& states) {
  std::uint64_t samples = 0, throttled = 0;
  for (const results::Process& process : result.processes) {
    samples += process.samples.size();
    throttled += process.throttled_samples();
  }
  if (throttled == 0) return;
  const std::vector<double> clocks = known(states, &GpuState::lowest_clock_mhz);
  result.findings.push_back(
      {"throttled", results::Severity::warning,
       fmt::format("{} of {} samples were taken while {} slowed the GPU{}; see to its cooling and "
                   "power, or lock its clocks lower with `nvidia-smi --lock-gpu-clocks`",
                   throttled, samples, fmt::join(all_of(states, &GpuState::throttled_by), " and "),
                   clocks.empty() ? "" : fmt::format(", to {} MHz", std::ranges::min(clocks)))});
}

}  // namespace

void describe_gpus(results::Case& result) {
  States all;
  std::map<std::string, States> by_id;
  for (const results::Process& process : result.processes) {
    if (!process.gpus) continue;
    for (const GpuState& state : *process.gpus) by_id[state.id].push_back(all.emplace_back(&state));
  }
  for (const auto& [id, states] : by_id) {
    result.sections.push_back(section_of(states, by_id.size() == 1 ? "GPU" : id));
    if (id.starts_with("GPU-") && known(states, &GpuState::throttled_samples).empty()) {
      result.findings.push_back(
          {"throttled", results::Severity::info,
           "NVML didn't answer, so it isn't known whether the GPU throttled"});
    }
  }
  warn_of_throttling(result, all);
  if (const auto others = all_of(all, &GpuState::other_processes); !others.empty()) {
    result.findings.push_back(
        {"busy-gpu", results::Severity::warning,
         fmt::format("other processes used its GPU meanwhile: {}; stop them, or choose a free GPU",
                     fmt::join(others, ", "))});
  }
}

}  // namespace harness::report
