#include "engine/difference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "ops/walk.hpp"

namespace onnx_gpu {
namespace {

constexpr double infinite = std::numeric_limits<double>::infinity();

// The mean. The floors are for tensors that are mostly zero, and for tiny ones: ONNX Runtime's own
// Sigmoid is right only to about 1e-7, and a detector's scores may all be near 1e-6.
double typical_size(const Tensor& tensor) {
  double sum = 0;
  double largest = 0;
  for (std::int64_t i = 0, end = tensor.count(); i < end; ++i) {
    const double size = std::abs(tensor.real(i));
    if (!std::isfinite(size)) continue;
    sum += size / static_cast<double>(end);
    largest = std::max(largest, size);
  }
  return std::max({sum, largest / 100, 1e-3});
}

double relative_error(double ours, double theirs, double typical) {
  if (ours == theirs || (std::isnan(ours) && std::isnan(theirs))) return 0;
  // ONNX Runtime's Attention masks a score with the lowest float, and the standard with -inf.
  if (ours == -infinite && theirs == std::numeric_limits<float>::lowest()) return 0;
  if (!std::isfinite(ours) || !std::isfinite(theirs)) return infinite;
  return std::abs(ours - theirs) / (std::abs(theirs) + typical);
}

}  // namespace

Difference difference(const Tensor& ours, const Tensor& theirs) {
  if (ours.type != theirs.type || ours.shape != theirs.shape) {
    return {infinite,
            fmt::format("it is {} {} and not {} {}", name_of(ours.type), shape_text(ours.shape),
                        name_of(theirs.type), shape_text(theirs.shape))};
  }
  const double typical = typical_size(theirs);
  double worst = 0;
  std::int64_t at = 0;
  for (std::int64_t i = 0, end = ours.count(); i < end && worst < infinite; ++i) {
    double error = relative_error(ours.real(i), theirs.real(i), typical);
    if (!is_real(ours.type) && ours.integer(i) != theirs.integer(i)) error = infinite;
    if (error <= worst) continue;
    worst = error;
    at = i;
  }
  if (worst == 0) return {};
  return {worst,
          fmt::format("element {} is {:.7g} and not {:.7g}", at, ours.real(at), theirs.real(at))};
}

Difference difference_of_levels(const Tensor& ours, const Tensor& theirs, int rounding) {
  if (ours.type != theirs.type || ours.shape != theirs.shape) return difference(ours, theirs);
  std::int64_t unequal = 0;
  for (std::int64_t i = 0, end = ours.count(); i < end; ++i) {
    const std::int64_t apart = std::abs(ours.integer(i) - theirs.integer(i));
    if (apart > rounding)
      return {infinite,
              fmt::format("element {} is {} and not {}", i, ours.integer(i), theirs.integer(i))};
    unequal += apart > 0 ? 1 : 0;
  }
  // Rounding the wrong way changes half of them. Averages of four levels tie in a quarter.
  if (rounding > 1 || unequal <= 2 + (ours.count() / 3)) return {};
  return {infinite, fmt::format("{} of its {} elements are one level off", unequal, ours.count())};
}

Difference difference_by_parts(const Tensor& ours, const Tensor& theirs, std::int64_t axis,
                               const Shape& sizes) {
  if (ours.type != theirs.type || ours.shape != theirs.shape) return difference(ours, theirs);
  Difference worst;
  Path path{strides_of(ours.shape)};
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    Shape shape = ours.shape;
    shape[axis] = sizes[i];
    const auto part_of = [&](const Tensor& whole) {
      Tensor part({whole.type, shape});
      copy_on_host(dense_walk(shape, path), whole, part);
      return part;
    };
    const Difference found = difference(part_of(ours), part_of(theirs));
    if (found.error > worst.error) worst = {found.error, fmt::format("part {}, {}", i, found.text)};
    path.start += sizes[i] * path.strides[axis];
  }
  return worst;
}

Difference difference_of_choices(const Tensor& ours, const Tensor& theirs, const Tensor& values,
                                 std::int64_t axis) {
  if (ours.shape != theirs.shape || ours.count() == 0) return difference(ours, theirs);
  const std::int64_t length = values.shape[axis];
  const std::int64_t inner = element_count(std::span(values.shape).subspan(axis + 1));
  const std::int64_t chosen = ours.count() / (values.count() / length);
  Tensor our_picks({values.type, ours.shape});
  Tensor their_picks = our_picks;
  std::set<std::int64_t> picked;
  for (std::int64_t i = 0, end = ours.count(); i < end; ++i) {
    const auto place = [&](std::int64_t index) {
      return (((i / (chosen * inner) * length) + index) * inner) + (i % inner);
    };
    const std::int64_t index = ours.integer(i);
    if (index < 0 || index >= length || !picked.insert(place(index)).second) {
      return {infinite, fmt::format("the index {} is out of range, or chosen twice", index)};
    }
    our_picks.set(i, values, place(index));
    their_picks.set(i, values, place(theirs.integer(i)));
  }
  Difference found = difference(our_picks, their_picks);
  found.text = "of the values that it chooses, " + found.text;
  return found;
}

}  // namespace onnx_gpu
