// Runs arms in real workers.
#pragma once

#include "experiment/launcher.hpp"
#include "supervisor/case_process.hpp"

namespace harness::experiment {

class WorkerLauncher final : public Launcher {
 public:
  // A scheduler ends a job by signalling all its processes, and a worker may be the first to go. So
  // a failure isn't the case's if an interrupt follows it within `grace`.
  WorkerLauncher(const supervisor::Workers& workers, supervisor::LaunchSettings settings,
                 Seconds grace)
      : workers_(workers), settings_(std::move(settings)), grace_(grace) {}

  results::Outcome run_alone(const Arm& arm, const protocol::Plan& plan) override;
  std::unique_ptr<ArmProcess> start(const Arm& arm, const protocol::Progress& progress,
                                    const protocol::Plan& plan) override;
  void reload(const std::vector<std::filesystem::path>& files) override;
  [[nodiscard]] Seconds now() const override;
  [[nodiscard]] std::optional<Bytes> available_memory() const override;
  [[nodiscard]] Seconds others_cpu_time() const override;

 private:
  const supervisor::Workers& workers_;
  supervisor::LaunchSettings settings_;
  Seconds grace_;
  std::chrono::steady_clock::time_point origin_ = std::chrono::steady_clock::now();
};

}  // namespace harness::experiment
