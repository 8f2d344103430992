// Keeps what a suite read from the environment out of what its plugins say.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "results/outcome.hpp"

namespace harness::supervisor {

class Secrets {
 public:
  Secrets() = default;
  explicit Secrets(const std::map<std::string, std::string>& values_by_name);

  // `text` with ${env:NAME} in place of each value.
  [[nodiscard]] std::string hidden(std::string text) const;

  void hide_in(results::Outcome& outcome) const;
  void hide_in(value::Value& value) const;

 private:
  std::vector<std::pair<std::string, std::string>> replacements_;  // the longest value first
};

}  // namespace harness::supervisor
