#include "support/relative.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/axes.hpp"

namespace harness::reporters {
namespace {

std::string times_text(double ratio) {
  if (ratio >= 100) return fmt::format("{:.0f}×", ratio);
  return fmt::format("{:.{}f}×", ratio, ratio >= 10 ? 1 : 2);
}

}  // namespace

bool is_clear(const results::Relative& relative) {
  return relative.ci && (relative.ci->low > 1 || relative.ci->high < 1);
}

std::string relative_text(const results::Relative& relative) {
  const double ratio = relative.ratio;
  if (!(ratio > 0)) return "";  // no run gives that, but a file may
  const std::string change =
      ratio < 1 ? times_text(1 / ratio) + " faster" : times_text(ratio) + " slower";
  if (!relative.ci) return "about " + change;
  const std::string margin = results::format(Ratio{relative.ci->half_width() / ratio});
  return is_clear(relative) ? fmt::format("{}, ±{}", change, margin)
                            : fmt::format("{} within noise, ±{}", times_text(ratio), margin);
}

std::string baseline_label(const std::string& id, const std::string& baseline) {
  const std::vector<Axis> own = axes_of(id);
  const std::vector<Axis> others = axes_of(baseline);
  if (own.empty() || own.size() != others.size() ||
      id.substr(0, own.front().begin) != baseline.substr(0, others.front().begin) ||
      id.substr(own.back().end) != baseline.substr(others.back().end)) {
    return baseline;
  }
  std::vector<std::string> differences;
  for (std::size_t i = 0; i < own.size(); ++i) {
    if (own[i].name != others[i].name || own[i].value != others[i].value)
      differences.push_back(others[i].name + '=' + others[i].value);
  }
  return differences.empty() ? baseline : fmt::to_string(fmt::join(differences, "/"));
}

std::string relative_sentence(const results::Relative& relative) {
  return fmt::format("{}, {} {}", relative_text(relative),
                     relative.ci && !is_clear(relative) ? "against" : "than", relative.to);
}

}  // namespace harness::reporters
