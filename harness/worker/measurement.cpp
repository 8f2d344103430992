#include "worker/measurement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <tuple>

#include "platform/scheduling.hpp"
#include "platform/usage.hpp"
#include "stats/summary.hpp"
#include "worker/rate_search.hpp"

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

// Under a rate. A queue's waits come in runs, so their mean takes many calls to settle.
constexpr Seconds span_under_load{2};
constexpr double most_under_load = 100'000;

// For `rate: max`. A busier queue would take too many calls to settle.
constexpr double highest_utilization = 0.94;
constexpr double calls_in_a_search = 5000;  // about, with the idle time as calls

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
      tail_budget_(task.tail_budget),
      processes_before_(task.progress.processes),
      is_timed_(task.job == protocol::Job::measure),
      checked_(std::move(checked)),
      gpus_(task.supervisor) {}

void Measurement::measure(harness_body body) {
  if (sampler_) {
    throw std::runtime_error(
        "measure() was called twice; make the second body a benchmark of its own");
  }
  if (body.run == nullptr) throw std::runtime_error("measure() was given no run function");
  if (rules_.rate) prepare_for_load(body);
  sampler_ = std::make_unique<Sampler>(body, rules_.sync);
  is_recorded_ = (body.flags & HARNESS_BODY_RECORDED) != 0;
  if (!is_recorded_) sampler_->set_watcher(session_.stages.watcher());
  total_samples_ = body.total_samples;
  if ((body.flags & HARNESS_BODY_VARIES) != 0) process_.work_varies = true;
  if ((body.flags & HARNESS_BODY_EXACT) != 0) follow_exactly(body);
  if (sampler_->has_reset() && !sampler_->prepares_calls() && !is_exact_ &&
      rules_.iterations.fixed > 1U) {
    session_.ledger.add(results::Finding{
        "reset", results::Severity::warning,
        fmt::format("its reset (before_sample, or a command's 'prepare') runs once for each "
                    "sample, so only the first of a sample's {} 'iterations' starts afresh; remove "
                    "that rule, or use measure_fresh",
                    rules_.iterations.fixed.value_or(1))});
  }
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

void Measurement::prepare_for_load(harness_body& body) {
  if ((body.flags & HARNESS_BODY_EXACT) != 0 || (body.flags & HARNESS_BODY_REPEATS) != 0) {
    throw std::runtime_error(
        "'rate' needs a body that the harness calls one call at a time, but this one repeats or "
        "records its own work");
  }
  rules_.iterations = {1};
  body.cycle = body.total_samples = 0;
  // Both sides of a pair have had as many processes, and so get the same arrivals.
  if (const auto rate = rules_.rate.value_or(results::Rate{}).per_second)
    arrivals_.emplace(*rate, processes_before_);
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
  const bool is_counted = rules_.samples.fixed || rules_.rate ||
                          (plan_.purpose == Purpose::timing && total_samples_ > 0);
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
  if (rules_.rate && rules_.rate->is_max()) return search_for_rate();
  if (arrivals_)
    return sample_under_load(*arrivals_, wanted_samples().value_or(0), [] { return false; });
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
  const std::uint64_t wanted = wanted_samples().value_or(samples_in_a_slice());
  if (wanted > process_.samples.size()) run_block(0, wanted - process_.samples.size());
  if (plan_.is_long()) sample_long();
}

void Measurement::sample_long() {
  const Seconds end = steady_clock() + (4 * plan_.length);  // stalls make it take longer
  while (timed_calls_ < plan_.calls && steady_clock() < end)
    run_block(0, std::min(samples_in_a_slice(), samples_for(plan_.calls - timed_calls_)));
}

// In short blocks, so that it can stop between them.
void Measurement::sample_under_load(const Arrivals& arrivals, std::uint64_t count,
                                    const std::function<bool()>& has_seen_enough) {
  while (process_.samples.size() < count && !arrivals.is_hopeless() && !has_seen_enough()) {
    const std::uint64_t block = std::max<std::uint64_t>(10, process_.samples.size() / 4);
    run_block(0, std::min(block, count - process_.samples.size()));
  }
}

// The process keeps the samples of the highest rate that kept the budget, or else of the lowest.
void Measurement::search_for_rate() {
  const results::TailBudget budget = tail_budget_.value_or(results::TailBudget{});
  std::uint64_t count = 0;  // of the trial in hand
  const auto is_broken = [&] {
    const auto is_late = [&](double latency) { return Seconds(latency) > budget.limit; };
    const double allowed = (1 - budget.percentile) * static_cast<double>(count - 1);
    return static_cast<double>(std::ranges::count_if(process_.samples, is_late)) > allowed;
  };
  Seconds busy{0};
  std::uint64_t calls = 0;
  for (; calls < min_samples || (busy < slice && calls < max_samples); ++calls)
    busy += sampler_->take(1).time;

  const double capacity = static_cast<double>(calls) / busy.count();
  if (!rules_.samples.fixed && Seconds(calls_in_a_search / capacity) > rules_.timeout) {
    throw std::runtime_error(
        fmt::format("the search for a rate would take about {:.0f} s in each process; raise "
                    "'timeout', or set 'samples'",
                    calls_in_a_search / capacity));
  }

  std::optional<std::tuple<std::vector<double>, std::vector<double>, Arrivals>> best;
  const auto rate = search_rate(capacity, [&](double tried) {
    if (tried > highest_utilization * capacity) return false;
    count = rules_.samples.fixed.value_or(std::max(results::samples_to_support(budget.percentile),
                                                   results::calls_to_settle(tried / capacity)));
    process_.samples.clear();
    service_times_.clear();
    const Arrivals& arrivals = arrivals_.emplace(tried, processes_before_);
    sample_under_load(arrivals, count, is_broken);
    if (is_broken() || arrivals.utilization() >= 1 ||
        arrivals.late_share_in_long_run(budget.limit) > 1 - budget.percentile) {
      return false;
    }
    best = {process_.samples, service_times_, arrivals};
    return true;
  });
  if (best) std::tie(process_.samples, service_times_, arrivals_) = std::move(*best);
  session_.ledger.set_counter(results::max_rate_counter,
                              {rate.value_or(0), {"1/s", results::Better::higher}});
}

// Those that a rate or a percentile calls for, if the suite has either.
std::optional<std::uint64_t> Measurement::wanted_samples() const {
  const std::optional<double> rate = rules_.rate.value_or(results::Rate{}).per_second;
  if (rules_.samples.fixed) return rate ? rules_.samples.fixed : std::nullopt;
  if (!rate && (plan_.samples == 0 || total_samples_ > 0)) return std::nullopt;
  if (!rate && !warmed_.sample_cost) return plan_.samples;  // the supervisor sees how many fit
  const Seconds cost = rate ? Seconds(1 / *rate) : warmed_.sample_cost.value_or(slice);
  const double usual = rate ? std::clamp<double>(rules_.span.value_or(span_under_load) / cost,
                                                 results::fewest_under_load, most_under_load)
                            : static_cast<double>(samples_in_a_slice());
  return static_cast<std::uint64_t>(
      std::max(usual, std::min(static_cast<double>(plan_.samples), plan_.length / cost)));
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
  if (rules_.rate && rules_.rate->is_max()) {
    throw std::runtime_error(
        "`rate: max` can't take turns, so it can't be a baseline; give a rate");
  }
  if (request.cpu) platform::move_to(*request.cpu);
  protocol::BlockDone done{.exact_samples = is_exact_ ? rules_.samples.fixed : std::nullopt};
  const std::size_t before = process_.samples.size();
  const bool is_brief = warmed_.sample_cost && *warmed_.sample_cost < shortest_with_cpu_clock;
  sampler_->set_cpu_clock(is_brief || arrivals_ ? nullptr : platform::thread_cpu_time);
  const bool rewarms = !rules_.warmup.is_off() && !is_exact_;
  if (request.span) {
    sample_for(*request.span);
  } else if (request.calls > 0) {
    const std::uint64_t behind =
        request.from_call - std::min(request.from_call, sampler_->calls_made());
    done.on_cpu = run_block(rewarms ? samples_for(behind) : 0,
                            std::min(samples_for(request.calls), max_samples_in_a_long_block));
  } else if (request.samples > 0) {
    if (arrivals_ && arrivals_->is_hopeless()) return done;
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
  done.wanted_samples = wanted_samples();
  done.runs_alone = runs_alone_;
  done.has_exclusive_gpu = gpus_.has_exclusive();
  if (total_samples_ > 0 && !rules_.samples.fixed) {
    done.own_samples = claim_share();
  } else if (process_.work_varies == true && !rules_.span) {
    done.own_samples = samples_in_a_slice();
  }
}

void Measurement::begin_timed_samples() {
  session_.stages.enter(HARNESS_STAGE_TIMED, process_.samples.size());
  if (!is_recorded_) gpus_.begin_block();
  if (arrivals_) sampler_->set_arrivals(&*arrivals_);
  if (session_.counters) sampler_->set_meter(&*session_.counters);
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
    begin_timed_samples();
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
    sampler_->set_arrivals(nullptr);
    if (arrivals_ || on_cpu.size() < samples || (is_own && !watch->ran_alone())) on_cpu.clear();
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
  process_.samples.push_back(sample.latency ? sample.latency->count() : sample.per_iteration());
  process_.iterations = sample.latency ? 1 : sample.iterations;
  if (sample.latency) service_times_.push_back(sample.per_iteration());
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
  if (arrivals_) {
    process_.service_time = Seconds(stats::median(service_times_));
    session_.ledger.set_counter(results::utilization_counter,
                                {arrivals_->utilization(), {"ratio", results::Better::lower}});
  }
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
