#include "worker/measurement.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "platform/scheduling.hpp"
#include "platform/usage.hpp"
#include "stats/summary.hpp"

namespace harness::worker {
namespace {

using protocol::Action;
using protocol::Purpose;

// `samples: auto`. The slice is short because more processes tell more than more samples do.
constexpr Seconds slice{0.1};
constexpr Seconds slice_if_work_varies{1};  // where few samples wouldn't stand for the rest
constexpr std::uint64_t min_samples = 3;
constexpr std::uint64_t max_samples = 200;
constexpr std::uint64_t max_samples_in_a_span = 1'000'000;

constexpr std::uint64_t max_samples_in_a_long_block = 1000;

// Reading the CPU clock is a system call, which would disturb shorter samples. Other processes
// seldom interrupt those anyway.
constexpr Seconds shortest_with_cpu_clock{50e-6};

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
      plan_(task.plan),
      processes_before_(task.progress.processes),
      is_timed_(task.job == protocol::Job::measure),
      checked_(std::move(checked)),
      gpus_(task.supervisor) {}

void Measurement::measure(const harness_body& body) {
  if (sampler_) {
    throw std::runtime_error(
        "measure() was called twice; make the second body a benchmark of its own");
  }
  if (body.run == nullptr) throw std::runtime_error("measure() was given no run function");
  sampler_ = std::make_unique<Sampler>(body, rules_.sync);
  is_recorded_ = (body.flags & HARNESS_BODY_RECORDED) != 0;
  if (!is_recorded_) sampler_->set_watcher(session_.stages.watcher());
  total_samples_ = body.total_samples;
  if ((body.flags & HARNESS_BODY_VARIES) != 0) process_.work_varies = true;
  if ((body.flags & HARNESS_BODY_EXACT) != 0) follow_exactly(body);
  body_repeats_ = (body.flags & HARNESS_BODY_REPEATS) != 0;
  if ((body_repeats_ || is_recorded_) && session_.counters) {
    session_.counters.reset();
    session_.ledger.add(results::Finding{
        "counters", results::Severity::warning,
        is_recorded_ ? "can't count system events: the work was over before it was reported"
                     : "can't count system events: the body's own start-up and calibration would "
                       "be among them"});
  }
  if (plan_.is_long()) process_.is_long = true;
  process_.setup_time = steady_clock() - started_;
  look_for_gpus();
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

void Measurement::report_usage(const harness_usage& usage) {
  if (!sampler_) throw std::runtime_error("usage can be reported only from inside measure()");
  sampler_->report_usage(usage);
  if (usage.setup_seconds > 0 && std::isfinite(usage.setup_seconds))
    process_.setup_time = Seconds(usage.setup_seconds);
}

void Measurement::complete(results::Outcome& outcome) {
  if (sampler_) outcome.timing = sampler_->timing();
  gpus_.look_for_cuda();
  outcome.process.gpus = gpus_.states();
  outcome.is_last = is_last_;
  outcome.late_compilations = std::move(late_);
  outcome.timed_calls = timed_calls_;
  outcome.peaks = memory_.peaks();
  outcome.body_repeats = body_repeats_;
  const bool is_counted =
      rules_.samples.fixed || (plan_.purpose == Purpose::timing && total_samples_ > 0);
  if ((body_repeats_ || !is_counted) && !process_.samples.empty())
    outcome.call_time = body_repeats_ ? Seconds(stats::median(process_.samples)) : call_time_;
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
  warmed_ = warm_up(*sampler_, rules_, [&] { after_sample(); }, patience);
  process_.warmup = warmed_.times;
  process_.warmup_calls = warmed_.calls;
  process_.settled = warmed_.settled;
}

void Measurement::sample() {
  if (body_repeats_ && plan_.is_long()) {
    run_block(0, 1);
    return;
  }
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
  if (plan_.is_long()) sample_long();
}

void Measurement::sample_long() {
  const Seconds end = steady_clock() + (4 * plan_.length);  // stalls make it take longer
  while (timed_calls_ < plan_.calls && steady_clock() < end)
    run_block(0, std::min(samples_in_a_slice(), samples_for(plan_.calls - timed_calls_)));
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
  const bool is_brief = warmed_.sample_cost && *warmed_.sample_cost < shortest_with_cpu_clock;
  sampler_->set_cpu_clock(is_brief ? nullptr : platform::thread_cpu_time);
  const bool rewarms = !rules_.warmup.is_off() && !is_exact_;
  if (request.span) {
    sample_for(*request.span);
  } else if (request.calls > 0) {
    const std::uint64_t behind =
        request.from_call - std::min(request.from_call, sampler_->calls_made());
    done.on_cpu = run_block(rewarms ? samples_for(behind) : 0,
                            std::min(samples_for(request.calls), max_samples_in_a_long_block));
  } else if (request.samples > 0) {
    done.on_cpu = run_block(rewarms ? request.rewarm : 0, request.samples);
  } else {
    describe_body(done);
  }
  sampler_->set_cpu_clock(nullptr);
  done.sample_cost = warmed_.sample_cost;
  done.cpu = platform::current_cpu();

  const stats::Values times = stats::Values(process_.samples).subspan(before);
  if (times.empty()) return done;
  done.block = {times.size(), Seconds(std::ranges::min(times)), Seconds(stats::median(times)),
                Seconds(stats::mean(times))};
  return done;
}

void Measurement::describe_body(protocol::BlockDone& done) {
  done.memory = platform::peak_memory();
  done.calls = sampler_->calls_made();
  done.body_repeats = body_repeats_;
  done.has_exclusive_gpu = gpus_.has_exclusive();
  if (total_samples_ > 0 && !rules_.samples.fixed) {
    done.own_samples = claim_share();
  } else if (process_.work_varies == true && !rules_.span) {
    done.own_samples = samples_in_a_slice();
  }
}

// The re-warming is in the same loop as the rest, so that a prefetching body gets no pause between.
std::vector<double> Measurement::run_block(std::uint64_t rewarm, std::uint64_t samples) {
  process_.samples.reserve(process_.samples.size() + samples);
  if (!compiled_in_warm_up_) {
    compiled_in_warm_up_ = session_.bus.compilations();
    session_.bus.keep_compilations();
  }
  std::optional<platform::SoloWatch> watch;
  const auto begin_timing = [&] {
    session_.stages.enter(HARNESS_STAGE_TIMED, process_.samples.size());
    if (!is_recorded_) gpus_.begin_block();
    if (session_.counters) sampler_->set_meter(&*session_.counters);
    watch.emplace();
  };
  if (rewarm == 0) {
    begin_timing();
  } else {
    session_.stages.enter(HARNESS_STAGE_WARMUP);
  }
  std::vector<double> on_cpu;
  on_cpu.reserve(samples);
  std::uint64_t taken = 0;
  const auto on_sample = [&](const Sample& sample) {
    block_iterations_ += sample.iterations;
    if (sample.reported_cpu)
      reported_cpu_ = reported_cpu_.value_or(Seconds(0)) + *sample.reported_cpu;
    after_sample();
    if (++taken == rewarm) begin_timing();
    if (taken <= rewarm) return;
    keep(sample);
    if (!is_recorded_) gpus_.after_sample(taken == rewarm + samples);
    const bool is_own = !sample.reported_on_cpu && sampler_->timing() == results::Timing::wall;
    if (const auto& own = is_own ? sample.on_cpu : sample.reported_on_cpu)
      on_cpu.push_back(own->count() / static_cast<double>(sample.iterations));
    if (taken < rewarm + samples) return;
    if (on_cpu.size() < samples || (is_own && !watch->ran_alone())) on_cpu.clear();
    if (session_.counters) session_.counters->stop();
    sampler_->set_meter(nullptr);
  };
  const Seconds start = steady_clock();
  block_cpu_ +=
      session_.runtime.run_block(*sampler_, rewarm + samples, warmed_.calls_per_sample, on_sample);
  const Seconds cost = (steady_clock() - start) / static_cast<double>(taken);
  warmed_.sample_cost = cost;
  call_time_ = std::min(call_time_, cost / static_cast<double>(warmed_.calls_per_sample));
  return on_cpu;
}

void Measurement::keep(const Sample& sample) {
  process_.samples.push_back(sample.per_iteration());
  process_.iterations = sample.iterations;
  timed_calls_ = body_repeats_ ? sample.iterations : timed_calls_ + warmed_.calls_per_sample;
}

void Measurement::after_sample() {
  session_.bus.advance();
  if (!std::exchange(has_called_body_, true)) look_for_gpus();  // it may have started CUDA
  if (!plan_.tracks_memory || !memory_.is_due(sampler_->calls_made())) return;
  memory_.add(sampler_->calls_made(), peak_memory(), platform::anonymous_memory());
}

void Measurement::look_for_gpus() {
  gpus_.look_for_cuda();
  sampler_->set_has_gpu(gpus_.has_any());
}

void Measurement::end_timing() {
  if (process_.samples.empty()) return;
  if (is_recorded_) gpus_.stand_for(process_.samples.size());
  process_.cpu_time = reported_cpu_.value_or(block_cpu_) / static_cast<double>(block_iterations_);
  process_.first_call_time = Seconds(sampler_->first().per_iteration());
  process_.compilations = session_.bus.compilations();
  process_.late_compilations = process_.compilations - compiled_in_warm_up_.value_or(0);
  if (session_.counters) session_.counters->report(session_.ledger);
  late_ = session_.bus.take_compilations();
  process_.peak_memory = peak_memory();  // while the body's processes still run
  if (!sampler_->reported_peak() && !body_repeats_) process_.memory_growth = memory_.growth();
}

void Measurement::collect_ranges() {
  if (!session_.ranges.has_seen_any() || (is_exact_ && !is_recorded_) ||
      plan_.purpose == Purpose::profile) {
    return;
  }
  session_.stages.enter(HARNESS_STAGE_UNTIMED);
  const std::uint64_t timed = process_.samples.size();
  const bool repeats_all = is_recorded_ || (process_.work_varies == true && !rules_.span);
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

std::uint64_t Measurement::samples_for(std::uint64_t calls) const {
  return (calls + warmed_.calls_per_sample - 1) / warmed_.calls_per_sample;
}

Bytes Measurement::peak_memory() const {
  const std::optional<Bytes>& reported = sampler_->reported_peak();
  return reported ? *reported : platform::peak_memory();
}

}  // namespace harness::worker
