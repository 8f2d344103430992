#include "worker/measurement.hpp"

#include <algorithm>
#include <stdexcept>

#include "platform/scheduling.hpp"
#include "platform/usage.hpp"
#include "stats/summary.hpp"

namespace harness::worker {
namespace {

using protocol::Action;

// `samples: auto`. The slice is short because more processes tell more than more samples do.
constexpr Seconds slice{0.1};
constexpr Seconds slice_if_work_varies{1};  // where few samples wouldn't stand for the rest
constexpr std::uint64_t min_samples = 3;
constexpr std::uint64_t max_samples = 200;
constexpr std::uint64_t max_samples_in_a_span = 1'000'000;

// A recorded range costs far more than a nanosecond body, so its pass makes fewer calls.
constexpr std::uint64_t max_calls_with_ranges = 100;

// A JIT compiler may profile a call, then compile, and do the same for the backward pass a call
// later.
constexpr std::uint64_t check_warmup_calls = 3;

}  // namespace

Measurement::Measurement(Session& session, const protocol::Task& task,
                         std::optional<CheckedSteps> checked)
    : session_(session),
      rules_(task.rules),
      processes_before_(task.progress.processes),
      is_timed_(task.job == protocol::Job::measure),
      checked_(std::move(checked)) {}

void Measurement::measure(const harness_body& body) {
  if (sampler_) {
    throw std::runtime_error(
        "measure() was called twice; make the second body a benchmark of its own");
  }
  if (body.run == nullptr) throw std::runtime_error("measure() was given no run function");
  sampler_ = std::make_unique<Sampler>(body, rules_.sync);
  sampler_->set_watcher(session_.stages.watcher());
  total_samples_ = body.total_samples;
  if ((body.flags & HARNESS_BODY_VARIES) != 0) process_.work_varies = true;
  if ((body.flags & HARNESS_BODY_EXACT) != 0) follow_exactly(body);
  process_.setup_time = steady_clock() - started_;
  session_.announce(protocol::Stage::running);
  // An exact body can't be called for both, so its checkers under --debug watch the timing.
  if (checked_ && is_exact_ && is_timed_) checked_.reset();
  if (checked_) step_through(is_exact_ ? body.exact_samples : checked_->count);
  if (checked_ && is_timed_) checked_->afterwards();
  if (is_timed_) serve_requests();
  session_.stages.enter(HARNESS_STAGE_TEARDOWN);
  session_.announce(protocol::Stage::teardown);
}

void Measurement::follow_exactly(const harness_body& body) {
  if (body.exact_samples == 0 || body.exact_calls_per_sample == 0)
    throw std::runtime_error("an exact body needs at least one sample of one call");
  is_exact_ = true;
  rules_.warmup = {.calls = body.exact_warmup_calls};
  rules_.samples = {body.exact_samples};
  rules_.iterations = {body.exact_calls_per_sample};
}

void Measurement::report_time(Seconds time, std::uint64_t iterations) {
  if (!sampler_) throw std::runtime_error("a time can be reported only from inside measure()");
  sampler_->report_time(time, iterations);
}

results::Timing Measurement::timing() const {
  return sampler_ ? sampler_->timing() : results::Timing::wall;
}

void Measurement::serve_requests() {
  session_.ranges.probe();
  while (true) {
    const auto request = value::decode_json<protocol::Request>(session_.channel.receive().payload);
    switch (request.action) {
      case Action::warm_up:
        warm(request.patience);
        break;
      case Action::sample:
        sample();
        break;
      case Action::block:
        session_.channel.send(protocol::Tag::block, take_turn(request));
        break;
      case Action::collect_ranges:
        end_timing();
        collect_ranges();
        break;
      case Action::finish:
        return;
    }
  }
}

void Measurement::step_through(std::uint64_t steps) {
  const auto run = [&](std::uint32_t stage, std::uint64_t count, std::uint64_t calls) {
    for (session_.stages.enter(stage); session_.bus.step() < count; session_.bus.advance()) {
      sampler_->take(calls);
    }
  };
  run(HARNESS_STAGE_WARMUP, rules_.warmup.calls.value_or(check_warmup_calls), 1);
  run(HARNESS_STAGE_UNTIMED, steps, is_exact_ ? rules_.iterations.fixed.value_or(1) : 1);
}

void Measurement::warm(std::optional<Seconds> patience) {
  session_.stages.enter(HARNESS_STAGE_WARMUP);
  warmed_ = warm_up(*sampler_, rules_, [&] { session_.bus.advance(); }, patience);
  process_.warmup = warmed_.times;
  process_.warmup_calls = warmed_.calls;
  process_.settled = warmed_.settled;
}

void Measurement::sample() {
  if (rules_.samples.fixed) {
    run_block(0, *rules_.samples.fixed);
    return;
  }
  if (total_samples_ > 0) {
    run_block(0, claim_share());
    return;
  }
  if (rules_.span) return sample_for(*rules_.span);
  // With no warm-up to go by, a first block shows what a sample costs.
  if (!warmed_.sample_cost) run_block(0, min_samples);
  const std::uint64_t wanted = samples_in_a_slice();
  if (wanted > process_.samples.size()) run_block(0, wanted - process_.samples.size());
}

// By the clock, since the stalls that a long span is there to catch aren't in a sample's usual
// cost.
void Measurement::sample_for(Seconds span) {
  const Seconds end = steady_clock() + span;
  do {
    run_block(0, samples_in_a_slice());
  } while (steady_clock() < end && process_.samples.size() < max_samples_in_a_span);
}

// This process's part of the samples that the benchmark wants in all.
std::uint64_t Measurement::claim_share() {
  const std::uint64_t processes =
      std::min(total_samples_, rules_.processes.fixed.value_or(results::first_rounds));
  const bool takes_one_more = processes_before_ < total_samples_ % processes;
  is_last_ = processes_before_ + 1 >= processes;
  return (total_samples_ / processes) + (takes_one_more ? 1 : 0);
}

protocol::BlockDone Measurement::take_turn(const protocol::Request& request) {
  if (request.cpu) platform::move_to(*request.cpu);
  protocol::BlockDone done{.exact_samples = is_exact_ ? rules_.samples.fixed : std::nullopt};
  const std::size_t before = process_.samples.size();
  std::optional<Seconds> preempted;
  if (request.span) {
    sample_for(*request.span);
  } else if (request.samples > 0) {
    preempted =
        run_block(rules_.warmup.is_off() || is_exact_ ? 0 : request.rewarm, request.samples);
  } else {
    done.memory = platform::peak_memory();
    if (total_samples_ > 0 && !rules_.samples.fixed) {
      done.own_samples = claim_share();
    } else if (process_.work_varies == true && !rules_.span) {
      done.own_samples = samples_in_a_slice();
    }
  }
  done.sample_cost = warmed_.sample_cost;
  done.cpu = platform::current_cpu();

  const stats::Values times = stats::Values(process_.samples).subspan(before);
  if (times.empty()) return done;
  results::Block& block = done.block;
  block = {times.size(), Seconds(std::ranges::min(times)), Seconds(stats::median(times)),
           Seconds(stats::mean(times))};
  if (preempted && timing() == results::Timing::wall && !sampler_->has_reset()) {
    // A body that watches a clock or a device loses less than was taken from it.
    const auto iterations = static_cast<double>(block.samples * process_.iterations);
    block.own_mean = std::max(block.fastest, block.mean - (*preempted / iterations));
  }
  return done;
}

// The re-warming is in the same loop as the rest, so that a prefetching body gets no pause between.
std::optional<Seconds> Measurement::run_block(std::uint64_t rewarm, std::uint64_t samples) {
  process_.samples.reserve(process_.samples.size() + samples);
  if (!compiled_in_warm_up_) {
    compiled_in_warm_up_ = session_.bus.compilations();
    session_.bus.keep_compilations();
  }
  const auto begin_timing = [&] {
    session_.stages.enter(HARNESS_STAGE_TIMED, process_.samples.size());
    if (session_.counters) sampler_->set_meter(&*session_.counters);
  };
  if (rewarm == 0) {
    begin_timing();
  } else {
    session_.stages.enter(HARNESS_STAGE_WARMUP);
  }
  std::optional<platform::PreemptionClock> preemption;
  std::optional<Seconds> preempted;
  std::uint64_t taken = 0;
  const auto on_sample = [&](const Sample& sample) {
    block_iterations_ += sample.iterations;
    session_.bus.advance();
    if (++taken == rewarm) {
      begin_timing();
      preemption.emplace();
    }
    if (taken <= rewarm) return;
    process_.samples.push_back(sample.per_iteration());
    process_.iterations = sample.iterations;
    if (taken < rewarm + samples) return;
    if (preemption) preempted = preemption->taken();
    if (session_.counters) session_.counters->stop();
    sampler_->set_meter(nullptr);
  };
  const Seconds start = steady_clock();
  block_cpu_ +=
      session_.runtime.run_block(*sampler_, rewarm + samples, warmed_.calls_per_sample, on_sample);
  warmed_.sample_cost = (steady_clock() - start) / static_cast<double>(taken);
  return preempted;
}

void Measurement::end_timing() {
  if (process_.samples.empty()) return;
  process_.cpu_time = block_cpu_ / static_cast<double>(block_iterations_);
  process_.first_call_time = Seconds(sampler_->first().per_iteration());
  process_.compilations = session_.bus.compilations();
  process_.late_compilations = process_.compilations - compiled_in_warm_up_.value_or(0);
  if (session_.counters) session_.counters->report(session_.ledger);
  late_ = session_.bus.take_compilations();
  process_.peak_memory = platform::peak_memory();  // while the body's processes still run
}

void Measurement::collect_ranges() {
  if (!session_.ranges.has_seen_any() || is_exact_) return;
  session_.stages.enter(HARNESS_STAGE_UNTIMED);
  const std::uint64_t timed = process_.samples.size();
  const bool repeats_all = process_.work_varies == true && !rules_.span;
  process_.ranges = session_.ranges.record(
      *sampler_, repeats_all ? timed : std::min(timed, samples_in_a_slice()),
      sampler_->whole_cycles(std::min(warmed_.calls_per_sample, max_calls_with_ranges)));
  if (session_.ranges.has_overflowed()) {
    session_.ledger.add(results::Finding{
        "ranges", results::Severity::warning,
        "only the first 1,000 different ranges are kept; leave step numbers out of their names"});
  }
}

std::uint64_t Measurement::samples_in_a_slice() const {
  const Seconds length = process_.work_varies == true ? slice_if_work_varies : slice;
  const double fit = length / warmed_.sample_cost.value_or(length);
  return static_cast<std::uint64_t>(std::clamp<double>(fit, min_samples, max_samples));
}

}  // namespace harness::worker
