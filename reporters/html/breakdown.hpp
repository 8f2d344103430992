// Where a case's time goes, as stacked bars of its ranges.
#pragma once

#include <map>
#include <string>

#include "html/markup.hpp"
#include "results/results.hpp"

namespace harness::reporters::html {

// A range has the same colour in every case of the run.
class Breakdowns {
 public:
  explicit Breakdowns(const results::Results& run);

  // The outermost ranges, in a thin bar that takes this fraction of the width. The large ones can
  // have their names on them.
  [[nodiscard]] Html bar(const results::Case& result, double length, bool is_named) const;

  // The key to the largest parts of that bar.
  [[nodiscard]] Html largest(const results::Case& result, std::size_t most) const;

  // All of them, each under the one that holds it. Nothing without ranges.
  [[nodiscard]] Html stack(const results::Case& result) const;

  // The class of an outermost range's colour, or a plain one for any other name.
  [[nodiscard]] std::string colour_of(const std::string& name) const;

 private:
  std::map<std::string, std::string> colours_;
};

}  // namespace harness::reporters::html
