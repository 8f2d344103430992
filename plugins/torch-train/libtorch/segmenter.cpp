// The built-in semantic segmenter. It has the published shape of YOLO26-sem at five scales, so that
// its cost is that of a real model.
#include <ATen/record_function.h>
#include <harness/plugin.hpp>
#include <torch/nn/module.h>
#include <torch/nn/modules/batchnorm.h>
#include <torch/nn/modules/conv.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <functional>

#include "network.hpp"

namespace torch_train {
namespace {

using at::Tensor;
using Layer = std::function<Tensor(const Tensor&)>;
using Channels = std::int64_t;

struct Scale {
  std::string_view name;
  int repeats;
  double width;
  Channels most;
  bool all_deep;
};

constexpr auto scales = std::to_array<Scale>({{"seg-n", 1, 0.25, 1024, false},
                                              {"seg-s", 1, 0.5, 1024, false},
                                              {"seg-m", 1, 1, 512, true},
                                              {"seg-l", 2, 1, 512, true},
                                              {"seg-x", 2, 1.5, 512, true}});
constexpr std::int64_t total_stride = 32;

Layer chain(std::vector<Layer> layers) {
  return [layers = std::move(layers)](const Tensor& input) {
    Tensor x = input;
    for (const Layer& layer : layers) x = layer(x);
    return x;
  };
}

Layer residual(Layer inner) {
  return [inner = std::move(inner)](const Tensor& x) { return x + inner(x); };
}

// Makes layers, and holds their parameters.
class Parts : public torch::nn::Module {
 public:
  explicit Parts(const Scale& scale) : scale_(scale) { levels_.emplace_back(); }

  // What `make` makes, as a module with a path such as "layer 2.unit.conv_2".
  Layer named(const std::string& kind, const std::function<Layer()>& make) {
    std::string path = path_for(kind);
    levels_.emplace_back().path = path;
    const Layer inner = make();
    levels_.pop_back();
    return [path = std::move(path), inner](const Tensor& x) {
      RECORD_USER_SCOPE(path.c_str());
      return inner(x);
    };
  }

  [[nodiscard]] const NamedTensors& named_weights() const { return weights_; }

  [[nodiscard]] Channels channels(Channels nominal) const {
    return 8 * static_cast<Channels>(std::ceil(static_cast<double>(std::min(nominal, scale_.most)) *
                                               scale_.width / 8));
  }

  Layer conv(Channels in, Channels out, std::int64_t kernel, std::int64_t stride = 1) {
    return [linear = linear_conv(in, out, kernel, stride)](const Tensor& x) {
      return at::silu(linear(x));
    };
  }

  // Half of the channels go through a chain of units, and every stage of it reaches the output.
  Layer split_block(Channels in, Channels out, bool deep, Channels narrowing) {
    const Channels half = out / narrowing;
    const Layer enter = named_conv(in, 2 * half, 1);
    std::vector<Layer> units;
    units.reserve(scale_.repeats);
    for (int i = 0; i < scale_.repeats; ++i) {
      units.push_back(named("unit", [&] {
        return deep || scale_.all_deep ? deep_unit(half) : pair_of_convs(half, half / 2);
      }));
    }
    const Layer leave = named_conv((2 + scale_.repeats) * half, out, 1);
    return [=](const Tensor& x) {
      Tensors stages = enter(x).chunk(2, 1);
      for (const Layer& unit : units) stages.push_back(unit(stages.back()));
      return leave(at::cat(stages, 1));
    };
  }

  Layer pooling_pyramid(Channels width) {
    const Layer enter = projection(width, width / 2, 1);
    const Layer leave = named_conv(2 * width, width, 1);
    return residual([=](const Tensor& x) {
      Tensors levels{enter(x)};
      for (int i = 0; i < 3; ++i) levels.push_back(at::max_pool2d(levels.back(), 5, 1, 2));
      return leave(at::cat(levels, 1));
    });
  }

  Layer attention_block(Channels width) {
    const Channels half = width / 2;
    const Layer enter = named_conv(width, width, 1);
    std::vector<Layer> layers;
    for (int i = 0; i < scale_.repeats; ++i) {
      layers.push_back(named("attention", [&] { return residual(attention(half)); }));
      layers.push_back(named("feed-forward", [&] {
        return residual(chain({named_conv(half, 2 * half, 1), projection(2 * half, half, 1)}));
      }));
    }
    return [enter, inner = chain(layers), leave = named_conv(width, width, 1)](const Tensor& x) {
      const Tensors halves = enter(x).chunk(2, 1);
      return leave(at::cat({halves[0], inner(halves[1])}, 1));
    };
  }

  Layer head(Channels in, Channels hidden, Channels classes) {
    return chain({named_conv(in, hidden, 3),
                  named("classes", [&] { return adopt(torch::nn::Conv2d(hidden, classes, 1)); })});
  }

 private:
  struct Level {
    std::string path;
    harness::RangeNames names;
  };

  std::string path_for(const std::string& kind) {
    Level& level = levels_.back();
    return (level.path.empty() ? "" : level.path + '.') + level.names.next(kind);
  }

  template <class Holder>
  Layer adopt(const Holder& holder, const std::string& prefix = "") {
    for (const auto& own : holder->named_parameters())
      weights_.emplace_back(levels_.back().path + '.' + prefix + own.key(), own.value());
    return [module = register_module(std::to_string(adopted_++), holder.ptr())](const Tensor& x) {
      return module->forward(x);
    };
  }

  Layer named_conv(Channels in, Channels out, std::int64_t kernel) {
    return named("conv", [&] { return conv(in, out, kernel); });
  }

  Layer projection(Channels in, Channels out, std::int64_t kernel, std::int64_t stride = 1,
                   std::int64_t groups = 1) {
    return named("projection", [&] { return linear_conv(in, out, kernel, stride, groups); });
  }

  Layer linear_conv(Channels in, Channels out, std::int64_t kernel, std::int64_t stride = 1,
                    std::int64_t groups = 1) {
    using namespace torch::nn;
    return chain({adopt(Conv2d(Conv2dOptions(in, out, kernel)
                                   .stride(stride)
                                   .padding(kernel / 2)
                                   .groups(groups)
                                   .bias(false))),
                  adopt(BatchNorm2d(BatchNormOptions(out).eps(0.001).momentum(0.03)), "norm_")});
  }

  Layer pair_of_convs(Channels width, Channels hidden) {
    return residual(chain({named_conv(width, hidden, 3), named_conv(hidden, width, 3)}));
  }

  Layer deep_unit(Channels width) {
    const Channels half = width / 2;
    const Layer long_way =
        chain({named_conv(width, half, 1), pair_of_convs(half, half), pair_of_convs(half, half)});
    const Layer short_way = named_conv(width, half, 1);
    const Layer join = named_conv(width, width, 1);
    return [=](const Tensor& x) { return join(at::cat({long_way(x), short_way(x)}, 1)); };
  }

  Layer attention(Channels width) {
    static constexpr Channels head_size = 64;
    static constexpr Channels key_size = 32;
    const Channels heads = width / head_size;
    const Layer project_in = projection(width, heads * ((2 * key_size) + head_size), 1);
    const Layer position = projection(width, width, 3, 1, width);
    const Layer project_out = projection(width, width, 1);
    return [=](const Tensor& x) {
      const Tensors qkv = project_in(x)
                              .reshape({x.size(0), heads, (2 * key_size) + head_size, -1})
                              .split_with_sizes({key_size, key_size, head_size}, 2);
      const Tensor weights =
          (qkv[0].transpose(2, 3).matmul(qkv[1]) / std::sqrt(double{key_size})).softmax(-1);
      return project_out(qkv[2].matmul(weights.transpose(2, 3)).reshape(x.sizes()) +
                         position(qkv[2].reshape(x.sizes())));
    };
  }

  Scale scale_;
  int adopted_ = 0;
  std::deque<Level> levels_;  // of the modules being made
  NamedTensors weights_;
};

// Doubles `coarse` in size and puts `fine` after its channels.
Tensor merge(const Tensor& coarse, const Tensor& fine) {
  return at::cat({at::upsample_nearest2d(coarse, {fine.size(2), fine.size(3)}), fine}, 1);
}

class Segmenter final : public Network {
 public:
  Segmenter(const Scale& scale, int classes, c10::Device device) : parts_(scale) {
    Parts& p = parts_;
    const Channels c64 = p.channels(64), c128 = p.channels(128), c256 = p.channels(256);
    const Channels c512 = p.channels(512), c1024 = p.channels(1024);
    const auto layer = [&](int index, const std::function<Layer()>& make) {
      return p.named("layer " + std::to_string(index), make);
    };
    const auto down = [&](int index, Channels in, Channels out) {
      return layer(index, [&] { return p.conv(in, out, 3, 2); });
    };
    const auto block = [&](int index, Channels in, Channels out, bool deep) {
      return layer(index, [&] { return p.split_block(in, out, deep, deep ? 2 : 4); });
    };
    to_stride_8_ = chain({down(0, 3, c64), down(1, c64, c128), block(2, c128, c256, false),
                          down(3, c256, c256), block(4, c256, c512, false)});
    to_stride_16_ = chain({down(5, c512, c512), block(6, c512, c512, true)});
    to_stride_32_ = chain({down(7, c512, c1024), block(8, c1024, c1024, true),
                           layer(9, [&] { return p.pooling_pyramid(c1024); }),
                           layer(10, [&] { return p.attention_block(c1024); })});
    back_to_16_ = block(13, c1024 + c512, c512, true);
    back_to_8_ = block(16, c512 + c512, c256, true);
    head_ = p.named("head", [&] { return p.head(c256, c256, classes); });
    aux_head_ = p.named("aux head", [&] { return p.head(c512, c256, classes); });
    p.to(device);
  }

  Tensors forward(const Input& arguments) override {
    const Tensor images = arguments.first_tensor();
    if (!images.defined() || images.dim() != 4)
      throw harness::Error("the built-in networks take images, as in input: [[1, 3, 224, 224]]");
    if (images.size(2) % total_stride != 0 || images.size(3) % total_stride != 0) {
      throw harness::Error(
          "the built-in networks take images whose sides are multiples of 32; change 'imgsz'");
    }
    const Tensor at_8 = to_stride_8_(images);
    const Tensor at_16 = to_stride_16_(at_8);
    const Tensor merged_16 = back_to_16_(merge(to_stride_32_(at_16), at_16));
    Tensors logits{head_(back_to_8_(merge(merged_16, at_8)))};
    if (parts_.is_training()) logits.push_back(aux_head_(merged_16));
    return logits;
  }

  void set_training(bool on) override { parts_.train(on); }
  [[nodiscard]] Tensors buffers() const override { return parts_.buffers(); }
  [[nodiscard]] NamedTensors parameters() const override { return parts_.named_weights(); }

 private:
  Parts parts_;
  Layer to_stride_8_, to_stride_16_, to_stride_32_, back_to_16_, back_to_8_, head_, aux_head_;
};

}  // namespace

std::unique_ptr<Network> make_segmenter(const std::string& name, int classes, c10::Device device) {
  const auto* const scale = std::ranges::find(scales, name, &Scale::name);
  return scale == scales.end() ? nullptr : std::make_unique<Segmenter>(*scale, classes, device);
}

}  // namespace torch_train
