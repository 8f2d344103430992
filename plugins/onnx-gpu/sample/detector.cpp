#include "sample/detector.hpp"

#include <array>
#include <cmath>
#include <numeric>
#include <random>
#include <span>

#include "sample/model_writer.hpp"
#include "sample_cache/sample_cache.hpp"

namespace onnx_gpu {
namespace {

constexpr std::int64_t side = 640;
constexpr std::int64_t classes = 80;
constexpr std::int64_t bins = 16;  // of each distance from an anchor to its box's edge
constexpr std::array<std::int64_t, 3> strides{8, 16, 32};

struct Features {
  std::string name;
  std::int64_t channels;
  double variance;  // as expected, which sets the size of the next weights
};

Tensor shaped(const std::vector<float>& numbers, const Shape& shape) {
  Tensor tensor = Tensor::of(numbers);
  tensor.shape = shape;
  return tensor;
}

class Detector {
 public:
  void write(const std::filesystem::path& file) {
    model_.input("images", {-1, 3, side, side});
    const Features half = conv({"images", 3, 1.0 / 12}, 16, 3, 2);
    const Features quarter = stage(conv(half, 32, 3, 2), 32, 1, true);
    const Features fine = stage(conv(quarter, 64, 3, 2), 64, 2, true);
    const Features medium = stage(conv(fine, 128, 3, 2), 128, 2, true);
    const Features coarse = pyramid(stage(conv(medium, 256, 3, 2), 256, 1, true));

    const Features between = stage(join({upsample(coarse), medium}), 128, 1, false);
    const Features small = stage(join({upsample(between), fine}), 64, 1, false);
    const Features middle = stage(join({conv(small, 64, 3, 2), between}), 128, 1, false);
    const Features large = stage(join({conv(middle, 128, 3, 2), coarse}), 256, 1, false);
    decode(model_.node("Concat", {head(small), head(middle), head(large)}, {{"axis", 2}}));
    model_.save(file);
  }

 private:
  // Each filter sums to zero and makes a variance of about 1, as if a BatchNorm were folded into
  // it. With the usual random weights, the input's trace would fade out within a few layers.
  std::string linear(const Features& x, std::int64_t channels, std::int64_t kernel,
                     std::int64_t stride) {
    const std::int64_t size = x.channels * kernel * kernel;
    std::vector<float> weights =
        draw(channels * size, std::sqrt(3 / (static_cast<double>(size) * x.variance)));
    for (std::int64_t channel = 0; channel < channels; ++channel) {
      const std::span filter(&weights[channel * size], size);
      const float mean = std::reduce(filter.begin(), filter.end()) / static_cast<float>(size);
      for (float& weight : filter) weight -= mean;
    }
    return model_.node(
        "Conv",
        {x.name, model_.constant(shaped(weights, {channels, x.channels, kernel, kernel})),
         model_.constant(Tensor::of(draw(channels, 0.5)))},
        {{"kernel_shape", Shape(2, kernel)},
         {"strides", Shape(2, stride)},
         {"pads", Shape(4, kernel / 2)}});
  }

  std::vector<float> draw(std::int64_t count, double bound) {
    std::vector<float> numbers(count);
    for (float& number : numbers) {
      number = static_cast<float>(bound * ((static_cast<double>(random_()) / 0x1p31) - 1));
    }
    return numbers;
  }

  Features conv(const Features& x, std::int64_t channels, std::int64_t kernel,
                std::int64_t stride = 1) {
    const std::string sum = linear(x, channels, kernel, stride);
    return {model_.node("Mul", {sum, model_.node("Sigmoid", {sum})}), channels, 0.35};
  }

  Features join(const std::vector<Features>& parts) {
    ModelWriter::Names names;
    Features whole{};
    for (const Features& part : parts) {
      names.push_back(part.name);
      whole.channels += part.channels;
      whole.variance += part.variance * static_cast<double>(part.channels);
    }
    whole.variance /= static_cast<double>(whole.channels);
    whole.name = model_.node("Concat", names, {{"axis", 1}});
    return whole;
  }

  // Half of the channels go through `depth` pairs of convolutions, and every step's result is kept.
  Features stage(const Features& x, std::int64_t channels, int depth, bool has_shortcuts) {
    const Features both = conv(x, channels, 1);
    std::vector<Features> parts;
    for (const std::string& half : model_.split(both.name, 1, {channels / 2, channels / 2})) {
      parts.push_back({half, channels / 2, both.variance});
    }
    for (int i = 0; i < depth; ++i) {
      Features next = conv(conv(parts.back(), channels / 2, 3), channels / 2, 3);
      if (has_shortcuts) {
        next.name = model_.node("Add", {parts.back().name, next.name});
        next.variance += parts.back().variance;
      }
      parts.push_back(next);
    }
    return conv(join(parts), channels, 1);
  }

  Features pyramid(const Features& x) {
    std::vector parts{conv(x, x.channels / 2, 1)};
    for (int i = 0; i < 3; ++i) {
      parts.push_back({model_.node("MaxPool", {parts.back().name},
                                   {{"kernel_shape", Shape(2, 5)}, {"pads", Shape(4, 2)}}),
                       x.channels / 2, 1});
    }
    return conv(join(parts), x.channels, 1);
  }

  Features upsample(Features x) {
    x.name = model_.node(
        "Resize", {x.name, "", model_.constant(Tensor::of(std::vector<float>{1, 1, 2, 2}))},
        {{"coordinate_transformation_mode", "asymmetric"}, {"nearest_mode", "floor"}});
    return x;
  }

  std::string reshape(const std::string& x, const Shape& shape) {
    return model_.node("Reshape", {x, model_.constant(Tensor::of(shape))});
  }

  std::string head(const Features& x) {
    ModelWriter::Names branches;
    for (const std::int64_t channels : {4 * bins, classes}) {
      branches.push_back(linear(conv(conv(x, channels, 3), channels, 3), channels, 1, 1));
    }
    return reshape(model_.node("Concat", branches, {{"axis", 1}}), {0, (4 * bins) + classes, -1});
  }

  // Each edge's distance is the mean of its distribution over the bins.
  std::string distances(const std::string& logits) {
    std::vector<float> places(bins);
    std::iota(places.begin(), places.end(), 0.0F);
    const std::string by_bin = model_.node("Transpose", {reshape(logits, {0, 4, bins, -1})},
                                           {{"perm", Shape{0, 2, 1, 3}}});
    const std::string odds = model_.node("Softmax", {by_bin}, {{"axis", 1}});
    return reshape(model_.node("Conv", {odds, model_.constant(shaped(places, {1, bins, 1, 1}))}),
                   {0, 4, -1});
  }

  // To each anchor's box, as its centre and size in pixels, and its scores.
  void decode(const std::string& predictions) {
    std::vector<float> xs;
    std::vector<float> ys;
    std::vector<float> scales;
    for (const std::int64_t stride : strides) {
      for (std::int64_t y = 0; y < side / stride; ++y) {
        for (std::int64_t x = 0; x < side / stride; ++x) {
          xs.push_back(static_cast<float>(x) + 0.5F);
          ys.push_back(static_cast<float>(y) + 0.5F);
          scales.push_back(static_cast<float>(stride));
        }
      }
    }
    const std::int64_t count = std::ssize(scales);
    xs.insert(xs.end(), ys.begin(), ys.end());
    const std::string anchors = model_.constant(shaped(xs, {1, 2, count}));

    const auto parts = model_.split(predictions, 1, {4 * bins, classes});
    const auto reach = model_.split(distances(parts[0]), 1, {2, 2});
    const std::string near = model_.node("Sub", {anchors, reach[0]});
    const std::string far = model_.node("Add", {anchors, reach[1]});
    const std::string centre =
        model_.node("Div", {model_.node("Add", {near, far}), model_.constant(shaped({2}, {}))});
    const std::string cells =
        model_.node("Concat", {centre, model_.node("Sub", {far, near})}, {{"axis", 1}});
    const std::string boxes =
        model_.node("Mul", {cells, model_.constant(shaped(scales, {1, count}))});
    model_.output("output0",
                  model_.node("Concat", {boxes, model_.node("Sigmoid", {parts[1]})}, {{"axis", 1}}),
                  {-1, 4 + classes, count});
  }

  ModelWriter model_;
  std::mt19937 random_{1};
};

}  // namespace

std::filesystem::path sample_detector() {
  return harness::samples::cached(
      "detector-1.onnx", [](const std::filesystem::path& file) { Detector().write(file); });
}

}  // namespace onnx_gpu
