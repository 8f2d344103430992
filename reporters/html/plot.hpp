// Charts in SVG. Places are fractions of the frame, so a chart fills any width while its text and
// marks keep their size.
#pragma once

#include <string>
#include <vector>

#include "html/markup.hpp"

namespace harness::reporters::html {

struct Tick {
  double at = 0;
  std::string label;
};

// From values to fractions.
class Scale {
 public:
  // With a margin at each end. It is logarithmic if the values are positive and far apart.
  Scale(double low, double high, bool may_be_logarithmic = true);

  double operator()(double value) const;

  // At round values.
  [[nodiscard]] std::vector<Tick> ticks(std::string_view unit) const;

  [[nodiscard]] bool is_logarithmic() const { return is_logarithmic_; }

 private:
  [[nodiscard]] std::vector<double> round_values() const;

  bool is_logarithmic_;
  double low_;  // these two are logarithms if the scale is
  double high_;
};

// From the bottom left.
struct Point {
  double x = 0;
  double y = 0;
};

// Each mark takes its classes, as in "median" or "line.c2".
class Plot {
 public:
  void x_axis(const std::vector<Tick>& ticks);
  void y_axis(const std::vector<Tick>& ticks);

  void segment(const std::string& classes, Point from, Point to);
  void box(const std::string& classes, Point low, Point high, const std::string& tip = "");
  void dots(const std::string& classes, const std::vector<Point>& points);
  void line(const std::string& classes, const std::vector<Point>& points);
  void link(const std::string& classes, Point at, const std::string& anchor,
            const std::string& tip);

  [[nodiscard]] Html svg(const std::string& classes, const std::string& description) const;

 private:
  void path(const std::string& classes, const std::string& steps);

  Html marks_;
};

// A titled chart, and the key to it.
Html figure(const std::string& title, const Plot& plot, const Html& key);

// An entry of a key: a swatch of these classes, and what it stands for.
Html key_entry(const std::string& classes, const std::string& meaning);

// The class of the nth colour. They repeat after `colour_count`.
inline constexpr std::size_t colour_count = 8;
std::string colour(std::size_t n);

}  // namespace harness::reporters::html
