// Slurm's commands: sbatch, squeue and scancel.
#pragma once

#include <cstdint>
#include <map>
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

  void cancel(const JobArray& array) const;

 private:
  [[nodiscard]] std::string ask(const std::vector<std::string>& command) const;

  const platform::Guardian& guardian_;
};

}  // namespace harness::execute
