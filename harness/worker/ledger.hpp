// What the plugins in this process have reported. Every call may come from any thread.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "results/outcome.hpp"

namespace harness::worker {

class Ledger {
 public:
  struct Counter {
    double value = 0;
    results::CounterInfo info;
    bool per_second = false;  // `value` is then an amount per iteration
  };

  // The first call wins.
  void end_with(results::Status status, std::string message);
  [[nodiscard]] bool has_ended() const;

  // A repeat is dropped, and so is a flood. Returns what it kept.
  std::optional<results::Finding> add(results::Finding finding);

  // Replaces one of the same title. Throws for a table whose rows don't fit its columns.
  void add(results::Section section);

  void set_counter(const std::string& name, Counter counter);
  void mark_sample(std::string description);
  void set_library(const std::string& name, std::string version);
  void set_data(const std::string& name, value::Value data);

  // Everything reported, together with what was measured.
  [[nodiscard]] results::Outcome close(results::Process measured);

 private:
  mutable std::recursive_mutex mutex_;
  results::Outcome outcome_;
  std::map<std::string, Counter> counters_;
  std::optional<std::map<std::string, value::Value>> data_;
  std::size_t findings_dropped_ = 0;
  results::Severity worst_dropped_ = results::Severity::info;
};

}  // namespace harness::worker
