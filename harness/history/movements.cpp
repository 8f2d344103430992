#include "history/movements.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace harness::history {
namespace {

using stats::Shift;

// Noise in a time or a size is a share of it, so they are fitted as logarithms. A series that
// reaches 0 is only scaled.
class Transform {
 public:
  explicit Transform(stats::Values values) {
    const auto [low, high] = std::ranges::minmax(values);
    is_logarithmic_ = low > 0;
    scale_ = std::max({-low, high, 1e-300});
  }

  [[nodiscard]] double forward(double value) const {
    return is_logarithmic_ ? std::log(value) - std::log(scale_) : value / scale_;
  }
  [[nodiscard]] double back(double fitted) const {
    return scale_ * (is_logarithmic_ ? std::exp(fitted) : fitted);
  }

 private:
  bool is_logarithmic_;
  double scale_;
};

std::vector<Shift> worth_reporting(const std::vector<Shift>& shifts, Ratio threshold) {
  std::vector<Shift> kept;
  std::optional<Shift> creep;
  const auto end_creep = [&] {
    if (creep && is_beyond(creep->before, creep->after, threshold)) kept.push_back(*creep);
    creep.reset();
  };
  for (const Shift& shift : shifts) {
    const bool turns = creep && (shift.after > shift.before) != (creep->after > creep->before);
    if (is_beyond(shift.before, shift.after, threshold)) {
      end_creep();
      kept.push_back(shift);
      continue;
    }
    if (turns && is_beyond(creep->before, creep->after, threshold)) end_creep();
    const Shift first = creep.value_or(shift);
    creep = {first.begin, shift.end, first.before, shift.after, first.earliest, shift.latest};
  }
  end_creep();
  return kept;
}

}  // namespace

bool is_beyond(double before, double after, Ratio threshold) {
  return std::abs(after - before) > threshold.fraction * std::abs(before);
}

Movements movements_in(stats::Values values, Ratio threshold) {
  const Transform transform(values);
  std::vector<double> fitted(values.size());
  std::ranges::transform(values, fitted.begin(),
                         [&](double value) { return transform.forward(value); });
  const std::vector<double> smooth = stats::without_spikes(fitted);
  std::vector<Shift> shifts =
      stats::find_shifts(smooth, std::clamp(threshold.fraction / 30, 1e-9, 1e-3));
  for (Shift& shift : shifts) {
    shift.before = transform.back(shift.before);
    shift.after = transform.back(shift.after);
  }
  const double level = shifts.empty() ? stats::median(values) : shifts.back().after;
  return {worth_reporting(shifts, threshold), level,
          smooth.back() != fitted.back() && is_beyond(level, values.back(), threshold)};
}

}  // namespace harness::history
