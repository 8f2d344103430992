#include "ops/window.hpp"

#include <algorithm>
#include <array>

namespace onnx_gpu {
namespace {

std::int64_t reach_of(const Slide& slide) { return ((slide.kernel - 1) * slide.dilation) + 1; }

void share_padding(Slide& slide, std::int64_t total, bool smaller_first) {
  total = std::max<std::int64_t>(total, 0);
  slide.before = smaller_first ? total / 2 : total - (total / 2);
  slide.after = total - slide.before;
}

void settle(Slide& slide, const std::string& padding, bool rounds_up) {
  if (padding.starts_with("SAME")) {
    slide.result = divide_up(slide.source, slide.stride);
    return share_padding(slide,
                         ((slide.result - 1) * slide.stride) + reach_of(slide) - slide.source,
                         padding == "SAME_UPPER");
  }
  const std::int64_t room = slide.source + slide.before + slide.after - reach_of(slide);
  require(room >= (rounds_up ? 1 - slide.stride : 0),
          "its window of {} is larger than its input of {}", reach_of(slide), slide.source);
  slide.result = (rounds_up ? divide_up(room, slide.stride) : room / slide.stride) + 1;
  // A window may not start in the padding at the end.
  if (rounds_up && (slide.result - 1) * slide.stride >= slide.source + slide.before) --slide.result;
}

// `wanted` is 0 unless the node gives the result's size.
void settle_transposed(Slide& slide, const std::string& padding, std::int64_t extra,
                       std::int64_t wanted) {
  const std::int64_t full = ((slide.source - 1) * slide.stride) + reach_of(slide) + extra;
  if (wanted == 0 && padding.starts_with("SAME")) wanted = slide.source * slide.stride;
  if (wanted > 0) share_padding(slide, full - wanted, padding == "SAME_UPPER");
  slide.result = wanted > 0 ? wanted : full - slide.before - slide.after;
}

Shape checked(const char* name, const Shape& values, std::size_t count, std::int64_t least) {
  constexpr std::int64_t most = 1U << 24U;
  const auto is_valid = [&](std::int64_t value) { return value >= least && value <= most; };
  require(values.size() == count && std::ranges::all_of(values, is_valid),
          "its {} {} must be {} numbers from {} to {}", name, values, count, least, most);
  return values;
}

}  // namespace

Words Window::constants() const {
  Words all;
  for (const auto field : {&Slide::source, &Slide::result, &Slide::kernel, &Slide::stride,
                           &Slide::dilation, &Slide::before}) {
    vulkan::append(all, z.*field, y.*field, x.*field);
  }
  return all;
}

Window window_of(const Call& call, const Shape& kernel, bool is_transposed) {
  const Shape& shape = call.input().shape;
  require(shape.size() >= 3, "its input of shape {} has no axis to slide along", shape);
  if (shape.size() > 5) throw Unsupported("in more than 3 dimensions");
  const std::size_t rank = shape.size() - 2;
  const auto list = [&](const char* name, std::size_t count, std::int64_t least) {
    return checked(name, call.integers(name, Shape(count, least)), count, least);
  };
  checked("kernel", kernel, rank, 1);
  const Shape strides = list("strides", rank, 1);
  const Shape dilations = list("dilations", rank, 1);
  const Shape extra = list("output_padding", rank, 0);
  const Shape wanted = list("output_shape", rank, 0);
  const std::string padding = call.text("auto_pad", "NOTSET");
  const Shape pads = list("pads", 2 * rank, 0);
  require(padding == "NOTSET" || pads == Shape(2 * rank), "it has both pads and auto_pad");
  const bool rounds_up = call.flag("ceil_mode");

  Window window;
  const std::array slides{&window.z, &window.y, &window.x};
  for (std::size_t i = 0; i < rank; ++i) {
    Slide& slide = *slides.at(3 - rank + i);
    require(shape[2 + i] <= INT32_MAX, "its input of shape {} is too long to slide along", shape);
    slide = {shape[2 + i], 0, kernel[i], strides[i], dilations[i], pads[i], pads[rank + i]};
    if (is_transposed) {
      settle_transposed(slide, padding, extra[i], wanted[i]);
    } else {
      settle(slide, padding, rounds_up && padding != "VALID");
    }
    window.result.push_back(slide.result);
    const bool is_odd = slide.dilation > 1 || slide.stride > slide.kernel;
    const bool is_overhung = rounds_up || slide.before + slide.after >= slide.kernel;
    window.is_disputed = window.is_disputed || (padding.starts_with("SAME") && is_odd) ||
                         (padding == "VALID" && rounds_up) ||
                         (call.flag("count_include_pad") && is_overhung);
  }
  return window;
}

std::vector<AttributeRule> window_attributes(std::vector<AttributeRule> others) {
  others.insert(others.end(), {{"auto_pad", {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"}},
                               "dilations",
                               "kernel_shape",
                               "pads",
                               "strides"});
  return others;
}

}  // namespace onnx_gpu
