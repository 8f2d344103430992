// A network that LibTorch runs by itself.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "input.hpp"
#include "tensors.hpp"

namespace torch_train {

class Network {
 public:
  Network() = default;
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  virtual ~Network() = default;

  // Every tensor in the output, however nested.
  virtual Tensors forward(const Input& arguments) = 0;

  virtual void set_training(bool on) = 0;
  [[nodiscard]] virtual NamedTensors parameters() const = 0;
  [[nodiscard]] virtual Tensors buffers() const = 0;

  // A copy on the meta device. Null if this one can take meta input as it is.
  [[nodiscard]] virtual std::unique_ptr<Network> weightless() const { return nullptr; }
};

// Null unless `name` is seg-n, seg-s, seg-m, seg-l or seg-x.
std::unique_ptr<Network> make_segmenter(const std::string& name, int classes, c10::Device device);

std::unique_ptr<Network> load_script(const std::filesystem::path& file, c10::Device device);

}  // namespace torch_train
