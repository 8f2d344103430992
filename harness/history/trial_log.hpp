// The comparisons that a bisection has made. Its course follows from those, so they are all that
// --resume needs.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "history/search.hpp"
#include "platform/claim.hpp"

namespace harness::history {

class TrialLog {
 public:
  // `settings` stands for all that could change a comparison. Throws std::runtime_error if another
  // bisection has the file.
  TrialLog(std::filesystem::path file, std::string settings, bool resumes);

  // Null if it hasn't been made.
  [[nodiscard]] const results::Comparison* find(const Trial& trial) const;
  const results::Comparison& add(const Trial& trial, results::Comparison comparison);

 private:
  void read();

  std::filesystem::path file_;
  platform::Claim claim_;
  std::string settings_;
  std::map<std::string, results::Comparison> comparisons_;  // by their trials' JSON
};

}  // namespace harness::history
