// Text, tables and notes, laid out for a terminal or a log.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "console/style.hpp"
#include "support/content.hpp"

namespace harness::reporters {

class Screen {
 public:
  explicit Screen(const Style& style) : style_(style) {}

  std::string take() { return std::move(text_); }

  void heading(const std::string& title);
  void blank();
  void line(std::size_t indent, const std::string& safe_text);
  void facts(std::size_t indent, const std::vector<Fact>& facts);

  // A remark of our own on what stands above it.
  void aside(const std::string& safe_text);

  // `inks` colours each row's second cell.
  void table(std::size_t indent, Grid grid, const std::vector<Ink>& inks = {});

  // The same, without the last columns if the terminal has no room for them.
  void fitted_table(Grid grid, const std::vector<Ink>& inks);

  // "warning: sum [noise]: message", with its further lines indented.
  void note(Ink ink, const std::string& kind, const std::string& subject,
            const std::string& message);

 private:
  const Style& style_;
  std::string text_;
};

}  // namespace harness::reporters
