#include "experiment/explanation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

#include "gate/culprits.hpp"
#include "platform/native_profiler.hpp"
#include "results/flame.hpp"

namespace harness::experiment {
namespace {

using gate::Both;
using results::Profile;

constexpr Seconds shortest_profile{1};
constexpr Seconds longest_profile{10};
constexpr const char* native = "function";

// What one side's profiled process left.
struct Recording {
  std::vector<Profile> given;  // by the benchmark, and then by Python
  std::unique_ptr<platform::NativeProfiler> profiler;
  std::string lack;  // why there is none

  [[nodiscard]] Profile native_profile() const {
    if (!profiler) throw std::runtime_error(lack);
    return profiler->read();
  }
};

Recording record(supervisor::CaseLaunch launch) {
  using protocol::Action;
  Recording recording{.lack = "no line of your own took longer by more than noise"};
  auto& profiler = recording.profiler;
  try {
    if (!launch.spec.in_python) {
      profiler =
          std::make_unique<platform::NativeProfiler>(launch.workers.guardian, launch.plan.length);
      launch.profiler = profiler->command();
    }
  } catch (const std::runtime_error& error) {
    recording.lack = error.what();
  }

  supervisor::WorkerProcess worker = launch.start();
  worker.send({Action::warm_up});
  worker.send({Action::block});
  const auto warmed = worker.await_block().value_or(protocol::BlockDone{});
  protocol::Request block{.action = Action::block,
                          .samples = warmed.body_repeats ? 1 : warmed.exact_samples.value_or(0)};
  if (block.samples == 0) block.span = launch.plan.length;
  if (profiler) profiler->switch_on();
  worker.send(block);
  worker.await_block();
  if (profiler) profiler->switch_off();
  const results::Outcome outcome = launch.finish(worker);
  if (outcome.status != results::Status::ok)
    throw std::runtime_error("its profiled process failed: " + supervisor::explain(outcome));

  for (const char* name : {"profile", "python-profile"}) {
    if (const auto& data = outcome.process.data; data && data->contains(name))
      recording.given.push_back(value::decode<Profile>(data->at(name)));
  }
  if (outcome.timing == results::Timing::reported && !warmed.body_repeats) {
    profiler.reset();
    recording.lack = "it reports its own time, which the CPU's samples don't explain";
  }
  return recording;
}

// Native samples are of CPU time alone. If that didn't grow, the case waits for longer.
void scale(Both<Profile>& profiles, const Both<double>& times, const Both<Seconds>& cpu_times) {
  const bool waits = profiles[1].kind == native &&
                     (cpu_times[1] - cpu_times[0]).count() < (times[1] - times[0]) / 3;
  for (const std::size_t side : {0U, 1U}) {
    const double time = times.at(side);
    const double working = waits ? std::min(time, cpu_times.at(side).count()) : time;
    gate::scale_to(profiles.at(side), working);
    if (waits) profiles.at(side).stacks.push_back({{"waiting, off the CPU"}, time - working});
  }
}

// A stall is met only by as many calls as found it.
Seconds length_for(const results::Compared& row, double time) {
  const Seconds all_calls(static_cast<double>(row.calls.value_or(0)) * time);
  return std::clamp(row.by_mean ? all_calls : Seconds(0), shortest_profile, longest_profile);
}

}  // namespace

void explain_slower(results::Compared& row, const Both<const TriedCase*>& sides,
                    const Both<Seconds>& cpu_times, const supervisor::Workers& workers,
                    const supervisor::LaunchSettings& settings) try {
  const results::Change& change = row.by_mean && row.mean ? *row.mean : row.change;
  Both<double> times{change.before.value_or(0), change.after.value_or(0)};
  // Under a rate those include the queue, which is no function's doing.
  if (sides[1]->spec.rules.rate) times = {cpu_times[0].count(), cpu_times[1].count()};
  Both<Recording> recordings;
  for (const std::size_t side : {0U, 1U}) {
    const protocol::Plan plan{.purpose = protocol::Purpose::profile,
                              .length = length_for(row, times.at(side))};
    suite::Case unpaced = sides.at(side)->spec;
    unpaced.rules.rate.reset();
    recordings.at(side) = record({workers, unpaced, sides.at(side)->folder, settings, {}, plan});
  }
  const auto names_one = [&](Both<Profile> profiles) {
    scale(profiles, times, cpu_times);
    row.flame_graph = results::flame_nodes(profiles[0], profiles[1]);
    return !row.culprits.emplace(gate::find_culprits(profiles)).empty();
  };
  const auto& [base, changed] = recordings;
  for (const Profile& after : changed.given) {
    const auto before = std::ranges::find(base.given, after.kind, &Profile::kind);
    if (before != base.given.end() && names_one({*before, after})) return;
  }
  if (!names_one({base.native_profile(), changed.native_profile()}))
    throw std::runtime_error("no function took longer by more than noise");
} catch (const std::runtime_error& error) {
  row.findings.push_back(
      {"culprits", results::Severity::info, fmt::format("no culprit is named: {}", error.what())});
}

}  // namespace harness::experiment
