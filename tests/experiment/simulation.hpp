// A machine on which processes take simulated time, so that the engine's tests never wait.
#pragma once

#include <algorithm>
#include <cctype>
#include <cmath>
#include <deque>
#include <functional>
#include <map>
#include <string>

#include "experiment/launcher.hpp"
#include "supervisor/worker_process.hpp"

namespace harness::experiment {

struct Body {
  Seconds time{0.001};
  double spread = 0;  // between its processes: the deviation of the logarithm of their times
  Bytes memory{1};
  std::uint64_t stalls_at = 0;  // that timed call takes as long as all before it. 0: no long runs.
  bool needs_the_port = false;  // which only one process can have
  std::uint64_t fails_from = std::numeric_limits<std::uint64_t>::max();  // this process on
};

class Simulation final : public Launcher {
 public:
  // Its id is `letter`, and stands for it in the log.
  suite::Case& add_case(char letter, const Body& body, std::optional<std::string> baseline = {}) {
    suite::Case& spec = cases_.emplace_back(suite::Case{
        .id = {letter}, .baseline = std::move(baseline), .benchmark = {.plugin = &plugin_}});
    bodies_[&spec] = body;
    return spec;
  }

  [[nodiscard]] std::vector<Arm> arms() const {
    std::vector<Arm> all;
    all.reserve(cases_.size());
    for (const suite::Case& spec : cases_) all.emplace_back(spec, folder);
    return all;
  }

  results::Outcome run_alone(const Arm& arm, const protocol::Plan& plan) override {
    Process process(*this, arm, plan);
    if (process.set_up({}, {})) process.take_block({.samples = 100});
    return process.finish();
  }

  std::unique_ptr<ArmProcess> start(const Arm& arm, const protocol::Progress& /*progress*/,
                                    const protocol::Plan& plan) override {
    return std::make_unique<Process>(*this, arm, plan);
  }

  void reload(const std::vector<std::filesystem::path>& /*files*/) override {}
  [[nodiscard]] Seconds now() const override { return now_; }
  [[nodiscard]] std::optional<Bytes> available_memory() const override { return memory; }
  [[nodiscard]] Seconds others_cpu_time() const override { return Seconds(0); }

  std::filesystem::path folder;
  Seconds set_up_time{0.05};
  std::optional<Bytes> memory;
  std::function<double(Seconds)> slowdown = [](Seconds /*now*/) { return 1.0; };
  Seconds interrupt_at = Seconds::max();
  Random noise{1};

  std::string log;  // "(a" as a process starts, "A" for each of its blocks, and "a)" as it ends
  std::size_t most_alive = 0;

 private:
  class Process final : public ArmProcess {
   public:
    Process(Simulation& machine, const Arm& arm, const protocol::Plan& plan)
        : machine_(machine),
          body_(machine.bodies_.at(&arm.spec())),
          letter_(arm.spec().id.front()),
          time_(body_.time * std::exp(body_.spread * std::normal_distribution<>()(machine.noise))) {
      if (arm.rule().processes() >= body_.fails_from) fail("it broke");
      if (body_.needs_the_port && machine_.alive_ > 0) fail("the port is taken");
      if (plan.purpose == protocol::Purpose::long_run) outcome_.process.is_long = true;
      if (body_.stalls_at > 0) outcome_.call_time = time_;
      machine_.log += {'(', letter_};
      machine_.most_alive = std::max(machine_.most_alive, ++machine_.alive_);
    }
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process() override { --machine_.alive_; }

    bool set_up(std::optional<int> /*cpu*/, std::optional<Seconds> /*patience*/) override {
      spend(machine_.set_up_time);
      return outcome_.status == results::Status::ok;
    }

    std::optional<protocol::BlockDone> await_warm_up() override {
      spend(time_);
      return {{.sample_cost = time_, .memory = body_.memory}};
    }

    std::optional<protocol::BlockDone> take_block(const protocol::Request& request) override {
      machine_.log += static_cast<char>(std::toupper(letter_));
      spend(time_ * static_cast<double>(request.rewarm));
      std::vector<double> times(request.samples + request.calls);
      for (double& time : times) {
        const bool stalls = ++outcome_.timed_calls == body_.stalls_at;
        const double calls = stalls ? static_cast<double>(body_.stalls_at + 1) : 1;
        time = spend(time_ * calls * machine_.slowdown(machine_.now_)).count();
      }
      std::ranges::copy(times, std::back_inserter(outcome_.process.samples));
      return {{.block = {times.size(), Seconds(std::ranges::min(times)),
                         Seconds(stats::median(times)), Seconds(stats::mean(times))},
               .sample_cost = time_}};
    }

    results::Outcome finish() override {
      machine_.log += {letter_, ')'};
      return outcome_;
    }

   private:
    void fail(const char* message) {
      outcome_ = {.status = results::Status::failed, .message = message};
    }

    Seconds spend(Seconds time) {
      if (machine_.now_ > machine_.interrupt_at) throw supervisor::Interrupted();
      machine_.now_ += time;
      outcome_.elapsed += time;
      return time;
    }

    Simulation& machine_;
    const Body& body_;
    char letter_;
    Seconds time_;
    results::Outcome outcome_;
  };

  suite::Plugin plugin_;
  std::deque<suite::Case> cases_;
  std::map<const suite::Case*, Body> bodies_;
  Seconds now_{0};
  std::size_t alive_ = 0;
};

}  // namespace harness::experiment
