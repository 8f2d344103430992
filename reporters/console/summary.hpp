// What the console shows at the end. The end is what stays on the screen, so the order is from the
// least to the most important. `files` are the other reports.
#pragma once

#include <string>
#include <vector>

#include "console/style.hpp"
#include "results/comparison.hpp"
#include "support/briefing.hpp"

namespace harness::reporters {

std::string console_summary(const results::Results& results, const std::vector<std::string>& files,
                            const Style& style);
std::string console_summary(const results::Comparison& comparison,
                            const std::vector<std::string>& files, const Style& style);

std::string console_summary(const Briefing& briefing, const std::vector<std::string>& files,
                            const Style& style);

template <class Document>
std::string console_summary(const Document& document, const std::vector<std::string>& files,
                            const Style& style) {
  return console_summary(briefing_of(document), files, style);
}

}  // namespace harness::reporters
