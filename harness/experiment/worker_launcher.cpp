#include "experiment/worker_launcher.hpp"

#include "experiment/debugging.hpp"
#include "platform/file_pages.hpp"
#include "platform/signals.hpp"
#include "platform/usage.hpp"

namespace harness::experiment {
namespace {

results::Outcome unless_interrupted(results::Outcome outcome, Seconds grace) {
  if (is_failure(outcome.status) && platform::await_interrupt(grace))
    throw supervisor::Interrupted();
  return outcome;
}

class LiveWorker final : public ArmProcess {
 public:
  LiveWorker(supervisor::CaseLaunch launch, Seconds grace)
      : launch_(std::move(launch)), grace_(grace), worker_(launch_.start()) {}

  bool set_up(std::optional<int> cpu, std::optional<Seconds> patience) override {
    using protocol::Action;
    // Sent ahead, so that a prefetch queue can't fill between the set-up and the warm-up.
    for (const Action action : {Action::block, Action::warm_up, Action::block})
      worker_.send({.action = action, .cpu = cpu, .patience = patience});
    return worker_.await_block().has_value();
  }

  std::optional<protocol::BlockDone> await_warm_up() override { return end_turn(); }

  std::optional<protocol::BlockDone> take_block(const protocol::Request& block) override {
    worker_.send(block);
    worker_.exchange();  // it finds the request as it wakes
    worker_.thaw();
    return end_turn();
  }

  results::Outcome finish() override { return unless_interrupted(launch_.finish(worker_), grace_); }

 private:
  std::optional<protocol::BlockDone> end_turn() {
    const auto done = worker_.await_block();
    if (done) worker_.freeze();
    return done;
  }

  supervisor::CaseLaunch launch_;
  Seconds grace_;
  supervisor::WorkerProcess worker_;
};

}  // namespace

results::Outcome WorkerLauncher::run_alone(const Arm& arm, const protocol::Plan& plan) {
  if (settings_.debug) log_settings(arm.spec());
  const supervisor::CaseLaunch launch{workers_,  arm.spec(),     arm.folder(),
                                      settings_, arm.progress(), plan};
  return unless_interrupted(arm.next() == Arm::Next::check ? launch.check() : launch.measure(),
                            grace_);
}

std::unique_ptr<ArmProcess> WorkerLauncher::start(const Arm& arm,
                                                  const protocol::Progress& progress,
                                                  const protocol::Plan& plan) {
  return std::make_unique<LiveWorker>(
      supervisor::CaseLaunch{workers_, arm.spec(), arm.folder(), settings_, progress, plan},
      grace_);
}

void WorkerLauncher::reload(const std::vector<std::filesystem::path>& files) {
  platform::reload_pages(files);
}

Seconds WorkerLauncher::now() const { return std::chrono::steady_clock::now() - origin_; }

std::optional<Bytes> WorkerLauncher::available_memory() const {
  return platform::available_memory();
}

Seconds WorkerLauncher::others_cpu_time() const {
  return platform::others_cpu_time().value_or(Seconds(0));
}

}  // namespace harness::experiment
