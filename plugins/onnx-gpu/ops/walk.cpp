#include "ops/walk.hpp"

#include <algorithm>

namespace onnx_gpu {

std::int64_t Walk::offset(std::size_t path, std::int64_t index) const {
  std::int64_t at = paths[path].start;
  for (std::size_t axis = extents.size(); axis-- > 0;) {
    at += index % extents[axis] * paths[path].strides[axis];
    index /= extents[axis];
  }
  return at;
}

void Walk::simplify() {
  for (std::ptrdiff_t axis = std::ssize(extents) - 1; axis >= 0; --axis) {
    const auto continues = [&](const Path& path) {
      return path.strides[axis] == path.strides[axis + 1] * extents[axis + 1];
    };
    if (extents[axis] != 1) {
      if (axis + 1 == std::ssize(extents) || !std::ranges::all_of(paths, continues)) continue;
      extents[axis + 1] *= extents[axis];
    }
    extents.erase(extents.begin() + axis);
    for (Path& path : paths) path.strides.erase(path.strides.begin() + axis);
  }
}

bool Walk::take_quads() {
  const auto is_whole = [](std::int64_t count) { return count % 4 == 0; };
  const auto allows = [&](const Path& path) {
    return path.strides.back() == 1 && is_whole(path.start) &&
           std::all_of(path.strides.begin(), path.strides.end() - 1, is_whole);
  };
  if (extents.empty() || !is_whole(extents.back()) || !std::ranges::all_of(paths, allows)) {
    return false;
  }
  extents.back() /= 4;
  for (Path& path : paths) {
    path.start /= 4;
    for (std::int64_t& stride : path.strides) stride /= 4;
    path.strides.back() = 1;
  }
  return true;
}

Words Walk::constants() const {
  Words all = words(extents.size(), axes_words(extents));
  for (const Path& path : paths) vulkan::append(all, axes_words(path.strides));
  return all;
}

Words axes_words(const Shape& values) {
  constexpr std::size_t most = 8;
  require(values.size() <= most, "it walks {} axes and the limit is {}; set `backend: onnxruntime`",
          values.size(), most);
  Words all;
  for (const std::int64_t value : values) vulkan::append(all, value);
  all.resize(most);
  return all;
}

Shape strides_of(const Shape& shape) {
  Shape strides(shape.size());
  for (std::int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    strides[axis] = count_from(shape, axis + 1);
  }
  return strides;
}

std::int64_t count_before(const Shape& shape, std::int64_t axis) {
  return element_count(std::span(shape).first(axis));
}

std::int64_t count_from(const Shape& shape, std::int64_t axis) {
  return element_count(std::span(shape).subspan(axis));
}

Shape broadcast(const Shape& a, const Shape& b) {
  if (a.size() < b.size()) return broadcast(b, a);
  Shape result = a;
  for (std::size_t i = 0; i < b.size(); ++i) {
    std::int64_t& extent = result[a.size() - b.size() + i];
    require(extent == b[i] || extent == 1 || b[i] == 1, "the shapes {} and {} don't fit", a, b);
    if (extent == 1) extent = b[i];
  }
  return result;
}

Shape broadcast_strides(const Shape& from, const Shape& to) {
  require(broadcast(from, to) == to, "the shape {} can't be broadcast to {}", from, to);
  Shape strides = strides_of(from);
  for (std::size_t axis = 0; axis < from.size(); ++axis) {
    if (from[axis] == 1) strides[axis] = 0;
  }
  strides.insert(strides.begin(), to.size() - from.size(), 0);
  return strides;
}

void copy_on_host(const Walk& walk, const Tensor& source, Tensor& result) {
  for (std::int64_t i = 0, end = element_count(walk.extents); i < end; ++i) {
    result.set(walk.offset(1, i), source, walk.offset(0, i));
  }
}

namespace {

// To about what the path touches. `size` is an element's.
void narrow(Region& region, Path& path, const Shape& extents, std::size_t size) {
  constexpr std::int64_t aligned = 256;  // elements, which is enough for any device
  if (element_count(extents) == 0) return;
  std::int64_t first = path.start;
  std::int64_t last = path.start;
  for (std::size_t axis = 0; axis < extents.size(); ++axis)
    (path.strides[axis] < 0 ? first : last) += path.strides[axis] * (extents[axis] - 1);
  first -= first % aligned;
  region = {region.block, region.offset + (first * size), (last + 1 - first) * size};
  path.start -= first;
}

}  // namespace

void copy_on_device(Planner& planner, Walk walk, DataType type, Region source, Region result) {
  walk.simplify();
  const std::size_t size = size_of(planner.element(type));
  if (!planner.blocks().is_bindable(source)) narrow(source, walk.paths[0], walk.extents, size);
  if (!planner.blocks().is_bindable(result)) narrow(result, walk.paths[1], walk.extents, size);
  const bool by_quad = is_real(type) && walk.take_quads();
  planner.dispatch_each({planner.shader("copy", type, by_quad), walk.constants()},
                        {{result}, {source}, {}, words(walk.paths[0].start, walk.paths[1].start)},
                        element_count(walk.extents));
}

Walk dense_walk(const Shape& extents, Path source) {
  return {extents, {std::move(source), {strides_of(extents)}}};
}

void take(Planner& planner, Walk walk, const Value& source, const Value& result, Layout layout) {
  const Region from = planner.read(source, layout);
  walk.simplify();
  const Path& path = walk.paths[0];
  const std::size_t size = size_of(planner.element(source.type));
  if (path.strides == walk.paths[1].strides && planner.blocks().can_start_at(path.start * size)) {
    const std::size_t bytes = element_count(walk.extents) * size;
    return planner.alias(result, {from.block, from.offset + (path.start * size), bytes}, layout);
  }
  copy_on_device(planner, walk, source.type, from, planner.write(result, layout));
}

}  // namespace onnx_gpu
