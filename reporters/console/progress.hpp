// What the console shows while a run goes on.
#pragma once

#include <string>

#include "console/style.hpp"
#include "results/update.hpp"

namespace harness::reporters {

// A terminal gets a bar on its last line, and a log a line now and then. With details, both get a
// line for each case that finishes.
class Progress {
 public:
  explicit Progress(const Style& style) : style_(style) {}

  std::string text_for(const results::Update& update);

  // Erases the bar, and sets the lines apart from what follows.
  [[nodiscard]] std::string end() const;

 private:
  const Style& style_;
  bool has_bar_ = false;
  bool has_lines_ = false;
  Seconds last_line_at_{0};
};

}  // namespace harness::reporters
