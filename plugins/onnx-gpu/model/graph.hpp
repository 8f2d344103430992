// An ONNX model as its file has it, without protobuf.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "model/tensor.hpp"

namespace onnx_gpu {

using Constant = std::shared_ptr<const Tensor>;

struct Graph;
using Subgraph = std::shared_ptr<const Graph>;

// Nothing stands for a kind that no supported op has.
using Attribute =
    std::variant<std::monostate, std::int64_t, float, std::string, std::vector<std::int64_t>,
                 std::vector<float>, std::vector<std::string>, Constant, Subgraph>;

struct Node {
  std::string name;  // its first output's, if it has none
  std::string op;    // "domain.Op" outside the standard domain
  // The empty name leaves out an optional one.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::map<std::string, Attribute> attributes;
};

struct Input {
  std::string name;
  DataType type = DataType::undefined;
  std::optional<Shape> shape;        // nothing if even the rank is open; -1 for a free dimension
  std::vector<std::string> symbols;  // each dimension's name, or the empty one
  bool may_be_scalar = false;        // if there is no shape
};

struct Graph {
  std::int64_t opset = 0;
  std::vector<Input> inputs;  // without those that have an initializer
  std::vector<std::string> outputs;
  std::map<std::string, Constant> initializers;
  std::vector<Node> nodes;         // each after those that it reads from
  std::set<std::string> captures;  // what a subgraph reads from the graphs around it
};

// The model's local functions are inlined. Throws harness::Error for a file that isn't a
// well-formed model.
Graph import_graph(const std::filesystem::path& file);

}  // namespace onnx_gpu
