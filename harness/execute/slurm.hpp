// Slurm's commands: sbatch, squeue and scancel.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/codec.hpp"
#include "platform/guardian.hpp"

namespace harness::execute {

struct JobArray {
  std::string id;
  std::string cluster;  // empty for the local one

  static void fields(auto& self, auto&& field) {
    field("id", self.id, value::required);
    field("cluster", self.cluster);
  }
};

struct Job {
  std::string state;  // as Slurm names it, such as PENDING
  std::string node;
  std::string reason;  // why it waits

  // It won't run again.
  [[nodiscard]] bool has_ended() const;
};

using Jobs = std::map<std::uint64_t, Job>;  // by their index in the array

// A command is missing, or failed. The message has what it said.
struct SlurmError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Slurm {
 public:
  explicit Slurm(const platform::Guardian& guardian) : guardian_(guardian) {}

  // `arguments` are the options, the script and its own arguments.
  [[nodiscard]] JobArray submit(const std::vector<std::string>& arguments) const;

  // Slurm forgets a job some minutes after its end, and one that never started at once.
  [[nodiscard]] Jobs look(const JobArray& array) const;

  // The array whose batch script has that file name.
  [[nodiscard]] std::optional<JobArray> find(const std::string& script_name) const;

  // Each question is work for the controller, so look() and find() wait until this is true. An
  // interrupt in that time throws supervisor::Interrupted.
  [[nodiscard]] bool may_ask() const { return Clock::now() >= next_question_; }

  void cancel(const JobArray& array) const;

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] std::string queue(const JobArray& array, std::vector<std::string> options) const;
  [[nodiscard]] std::string ask(const std::vector<std::string>& command) const;

  const platform::Guardian& guardian_;
  mutable Clock::time_point next_question_;
};

}  // namespace harness::execute
