#include "stats/change_points.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace harness::stats {
namespace {

using Shifts = std::vector<Shift>;

constexpr std::size_t shortest_level = 2, shortest_ramp = 6, most_shifts = 100;
constexpr double most_correlation = 0.8;

double real(std::size_t count) { return static_cast<double>(count); }

// How much of the shift has happened at that position.
double progress(const Shift& shift, std::size_t at) {
  return at < shift.begin
             ? 0
             : std::min(1.0, real(at - shift.begin + 1) / real(shift.end - shift.begin + 1));
}

// A stretch of the series, and the shifts that would explain most of it if they were its only ones.
class Stretch {
 public:
  // `sums` and `moments` are the running totals of the values, and of each times its position.
  Stretch(Values sums, Values moments, std::size_t from, std::size_t to)
      : sums_(sums), moments_(moments), from_(from), to_(to) {}

  [[nodiscard]] Shifts best_step() const {
    Best best;
    for (std::size_t at = from_ + shortest_level; at + shortest_level <= to_; ++at)
      best.offer(gain(at, at), {at, at});
    return best.gain < 0 ? Shifts{} : Shifts{best.shift};
  }

  // On a grid, and then one end at a time.
  [[nodiscard]] Shifts best_ramp() const {
    Best best;
    const auto offer = [&](std::size_t begin, std::size_t end) {
      if (end >= begin + shortest_ramp) best.offer(gain(begin, end), {begin, end});
    };
    const std::size_t stride = 1 + ((to_ - from_) / 16);
    for (std::size_t begin = from_ + 1; begin < to_; begin += stride) {
      for (std::size_t end = to_ - 1; end > begin + stride; end -= stride) offer(begin, end);
    }
    if (best.gain < 0) return {};
    for (int pass = 0; pass < 2; ++pass) {
      for (std::size_t at = from_ + 1; at < to_; ++at) offer(at, best.shift.end);
      for (std::size_t at = from_ + 1; at < to_; ++at) offer(best.shift.begin, at);
    }
    return {best.shift};
  }

  // A step and its undoing, neither of which explains anything alone.
  [[nodiscard]] Shifts best_bump() const {
    Best best;
    const double count = real(to_ - from_), mean = (sums_[to_] - sums_[from_]) / count;
    for (std::size_t width = 3; 2 * width < to_ - from_; width += width / 3) {
      for (std::size_t at = from_ + shortest_level; at + width + shortest_level <= to_; ++at) {
        const double excess = sums_[at + width] - sums_[at] - (real(width) * mean);
        best.offer(excess * excess / (real(width) * (1 - (real(width) / count))), {at, at + width});
      }
    }
    const auto [up, down] = std::pair(best.shift.begin, best.shift.end);
    return best.gain < 0 ? Shifts{} : Shifts{{up, up}, {down, down}};
  }

 private:
  struct Best {
    double gain = -1;
    Shift shift;

    void offer(double own, const Shift& other) {
      if (own > gain) *this = {own, other};
    }
  };

  // The sum of squares that a regression on the shift's progress explains.
  [[nodiscard]] double gain(std::size_t begin, std::size_t end) const {
    const double count = real(to_ - from_), rising = real(end - begin), after = real(to_ - end);
    const double total = (rising / 2) + after;
    const double squares = (rising * ((2 * rising) + 1) / (6 * (rising + 1))) + after;
    const double on_ramp =
        moments_[end] - moments_[begin] - (real(begin - 1) * (sums_[end] - sums_[begin]));
    const double product = (on_ramp / (rising + 1)) + sums_[to_] - sums_[end];
    const double covariance = product - (total * (sums_[to_] - sums_[from_]) / count);
    return covariance * covariance / (squares - (total * total / count));
  }

  Values sums_, moments_;
  std::size_t from_, to_;
};

struct Model {
  Shifts shifts;
  double correlation = 0;  // of neighbouring residuals
  double variance = 0;     // that is left after it
  double cost = std::numeric_limits<double>::infinity();
};

class Search {
 public:
  Search(Values series, double resolution) : series_(series), floor_(resolution * resolution) {
    for (std::size_t at = 0; at < series.size(); ++at) {
      sums_.push_back(sums_.back() + series[at]);
      moments_.push_back(moments_.back() + (real(at) * series[at]));
    }
  }

  // Replaces none, one or two neighbouring shifts at a time, for as long as that lowers the cost.
  [[nodiscard]] Model improved(Shifts start, double max_correlation) const {
    Model model = fit(std::move(start), max_correlation);
    for (bool has_improved = true; std::exchange(has_improved, false);) {
      for (std::size_t first = 0; first <= model.shifts.size(); ++first) {
        for (Shifts& other : alternatives(model.shifts, first)) {
          Model tried = fit(std::move(other), max_correlation);
          if (tried.cost > model.cost - 1e-6) continue;
          model = std::move(tried);
          has_improved = true;
        }
      }
    }
    return model;
  }

  // Moves a step to its likeliest place under the model's noise, and says how sure that is.
  void locate(Model& model, std::size_t index) const {
    Shift& step = model.shifts[index];
    step.earliest = step.begin;
    step.latest = step.end;
    if (step.begin != step.end) return;
    const auto [from, to] = room_for(model.shifts, index, index + 1);
    const double rho = model.correlation;
    const auto misfit = [&](std::size_t at, double level, double last) {
      return std::pow(series_[at] - level - (rho * (series_[at - 1] - last)), 2);
    };
    std::vector<double> weights;  // of the places from `from + 1` on
    double passed = 0;
    for (std::size_t at = from + 1; at < to; ++at) {
      const double if_later = misfit(at, step.after, step.after);
      weights.push_back(passed + misfit(at, step.after, step.before) - if_later);
      passed += misfit(at, step.before, step.before) - if_later;
    }
    const auto least = std::ranges::min_element(weights);
    step.begin = step.end = from + 1 + (least - weights.begin());
    for (const double lowest = *least; double& weight : weights)
      weight = std::exp((lowest - weight) / (2 * model.variance));
    std::partial_sum(weights.begin(), weights.end(), weights.begin());
    const auto passed_at = [&](double share) -> std::size_t {
      return std::ranges::lower_bound(weights, share * weights.back()) - weights.begin();
    };
    step.earliest = std::min(step.begin, from + 1 + passed_at(0.005));
    step.latest = std::max(step.end, from + 1 + passed_at(0.995));
  }

 private:
  [[nodiscard]] std::pair<std::size_t, std::size_t> room_for(const Shifts& shifts,
                                                             std::size_t first,
                                                             std::size_t last) const {
    return {first == 0 ? 0 : shifts[first - 1].end,
            last == shifts.size() ? series_.size() : shifts[last].begin};
  }

  [[nodiscard]] std::vector<Shifts> alternatives(const Shifts& shifts, std::size_t first) const {
    std::vector<Shifts> all;
    for (std::size_t last = first; last <= std::min(first + 2, shifts.size()); ++last) {
      const auto [from, to] = room_for(shifts, first, last);
      const Stretch stretch(sums_, moments_, from, to);
      for (const Shifts& own : {stretch.best_step(), stretch.best_ramp(),
                                last == first ? stretch.best_bump() : Shifts{}}) {
        if (own.empty() && last == first) continue;
        Shifts& other =
            all.emplace_back(shifts.begin(), shifts.begin() + static_cast<std::ptrdiff_t>(first));
        other.insert(other.end(), own.begin(), own.end());
        other.insert(other.end(), shifts.begin() + static_cast<std::ptrdiff_t>(last), shifts.end());
      }
    }
    return all;
  }

  // Calls `take` with each position, the level at or before it, and its progress to the next.
  void walk(const Shifts& shifts, auto take) const {
    std::size_t level = 0;
    for (std::size_t at = 0; at < series_.size(); ++at) {
      if (level < shifts.size() && at == shifts[level].end) ++level;
      take(at, level, level < shifts.size() ? progress(shifts[level], at) : 0);
    }
  }

  // By least squares. Only neighbouring levels share values, so the equations are tridiagonal. A
  // spare level at the end saves a special case.
  [[nodiscard]] std::vector<double> levels_of(const Shifts& shifts) const {
    std::vector<double> own(shifts.size() + 2), shared(own.size()), levels(own.size());
    walk(shifts, [&](std::size_t at, std::size_t level, double part) {
      own[level] += (1 - part) * (1 - part);
      levels[level] += (1 - part) * series_[at];
      if (part == 0) return;
      own[level + 1] += part * part;
      shared[level] += part * (1 - part);
      levels[level + 1] += part * series_[at];
    });
    for (std::size_t i = 0; i < shifts.size(); ++i) {
      own[i + 1] -= shared[i] * shared[i] / own[i];
      levels[i + 1] -= shared[i] * levels[i] / own[i];
    }
    for (std::size_t i = shifts.size() + 1; i-- > 0;)
      levels[i] = (levels[i] - (shared[i] * levels[i + 1])) / own[i];
    return levels;
  }

  [[nodiscard]] Model fit(Shifts shifts, double max_correlation) const {
    const double count = real(series_.size());
    const double spare = count - real((2 * shifts.size()) + 2);
    if (spare <= 0 || shifts.size() > most_shifts) return {};
    const std::vector<double> levels = levels_of(shifts);
    double squares = 0, products = 0, last = 0;
    walk(shifts, [&](std::size_t at, std::size_t level, double part) {
      const double residual =
          series_[at] - levels[level] - (part * (levels[level + 1] - levels[level]));
      squares += residual * residual;
      products += residual * std::exchange(last, residual);
    });
    const double rho = squares > 0 ? std::clamp(products / squares, 0.0, max_correlation) : 0;
    const double variance =
        std::max(floor_, ((squares * (1 + (rho * rho))) - (2 * rho * products)) / count);

    // Schwarz's criterion, with a step's place counting double as Zhang and Siegmund's does, and
    // Hurvich and Tsai's correction for a short series. A ramp has one more end.
    double penalty = 0;
    for (std::size_t i = 0; i < shifts.size(); ++i) {
      shifts[i].before = levels[i];
      shifts[i].after = levels[i + 1];
      penalty += (shifts[i].begin == shifts[i].end ? 3 : 4.5) * std::log(count);
    }
    return {std::move(shifts), rho, variance, count * (std::log(variance) + (penalty / spare))};
  }

  Values series_;
  double floor_;
  std::vector<double> sums_{0}, moments_{0};
};

}  // namespace

std::vector<double> without_spikes(Values series) {
  constexpr std::size_t window = 5;
  std::vector<double> kept(series.begin(), series.end());
  const std::size_t count = series.size();
  if (count < window) return kept;
  std::vector<double> moves;
  for (std::size_t at = 1; at < count; ++at) moves.push_back(std::abs(series[at] - series[at - 1]));
  const double far = 4 * median(moves) / 0.954;  // that median, for normal noise of deviation 1
  // Where spikes crowd together, one pass leaves the middle one.
  for (int pass = 0; pass < 2; ++pass) {
    const std::vector<double> last = kept;
    for (std::size_t at = 0; at < count; ++at) {
      const std::size_t first = std::clamp(at, window / 2, count - 1 - (window / 2)) - (window / 2);
      const double usual = median(Values(last).subspan(first, window));
      if (std::abs(last[at] - usual) > far) kept[at] = usual;
    }
  }
  // Two last values that agree are the start of a new level, for all that anyone can know.
  if (std::abs(series[count - 1] - series[count - 2]) <= far &&
      kept[count - 2] != series[count - 2])
    std::ranges::copy(series.last(2), kept.end() - 2);
  return kept;
}

std::vector<Shift> find_shifts(Values series, double resolution) {
  if (series.size() < 5) return {};
  const Search search(series, resolution);
  // Shifts that a model lacks look like correlation, which then hides them. So one search starts
  // from all that would count as shifts in independent noise.
  Model many = search.improved({}, 0);
  if (many.shifts.empty()) return {};
  Model best = std::ranges::min({search.improved({}, most_correlation),
                                 search.improved(std::move(many.shifts), most_correlation)},
                                {}, &Model::cost);
  for (std::size_t index = 0; index < best.shifts.size(); ++index) search.locate(best, index);
  return std::move(best.shifts);
}

}  // namespace harness::stats
