// Writes an ONNX model of opset 17, node by node.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "model/tensor.hpp"

namespace onnx {
class ModelProto;
}  // namespace onnx

namespace onnx_gpu {

class ModelWriter {
 public:
  using Names = std::vector<std::string>;
  using Attributes = std::map<std::string, std::variant<std::int64_t, std::string, Shape>>;

  ModelWriter();
  ~ModelWriter();

  // Of floats. An extent of -1 is the batch.
  void input(const std::string& name, const Shape& shape);
  void output(const std::string& name, const std::string& value, const Shape& shape);

  // These return the names of what they add.
  std::string constant(const Tensor& tensor);
  std::string node(const std::string& op, const Names& inputs, const Attributes& attributes = {});
  Names split(const std::string& value, std::int64_t axis, const Shape& sizes);

  void save(const std::filesystem::path& file) const;

 private:
  std::unique_ptr<onnx::ModelProto> model_;
};

}  // namespace onnx_gpu
