// What the engine needs of the machine: processes, a clock and memory. Tests simulate it.
#pragma once

#include <memory>
#include <optional>

#include "experiment/arm.hpp"

namespace harness::experiment {

// A live process of an arm. It is frozen whenever it isn't its turn. A call that returns false or
// nothing has found that it ended, and finish() says how.
class ArmProcess {
 public:
  virtual ~ArmProcess() = default;

  // The warm-up follows at once, on `cpu`. An automatic one gives up after `patience`.
  virtual bool set_up(std::optional<int> cpu, std::optional<Seconds> patience) = 0;
  virtual std::optional<protocol::BlockDone> await_warm_up() = 0;
  virtual std::optional<protocol::BlockDone> take_block(const protocol::Request& block) = 0;
  virtual results::Outcome finish() = 0;
};

// Whatever waits for a process may throw Interrupted.
class Launcher {
 public:
  virtual ~Launcher() = default;

  // The whole of the measuring or checking process that the arm needs next.
  virtual results::Outcome run_alone(const Arm& arm, const protocol::Plan& plan) = 0;
  virtual std::unique_ptr<ArmProcess> start(const Arm& arm, const protocol::Progress& progress,
                                            const protocol::Plan& plan) = 0;

  // Gives them new pages of memory, in that order.
  virtual void reload(const std::vector<std::filesystem::path>& files) = 0;

  [[nodiscard]] virtual Seconds now() const = 0;
  [[nodiscard]] virtual std::optional<Bytes> available_memory() const = 0;

  // The CPU time that all other processes have had. Only differences mean anything.
  [[nodiscard]] virtual Seconds others_cpu_time() const = 0;
};

}  // namespace harness::experiment
