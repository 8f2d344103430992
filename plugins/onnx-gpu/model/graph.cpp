#include "model/graph.hpp"

#include <fmt/format.h>
#include <harness/plugin.hpp>
#include <onnx/onnx_pb.h>

#include <algorithm>
#include <set>

#include "model/context.hpp"
#include "model/protobuf.hpp"
#include "model/room.hpp"

namespace onnx_gpu {
namespace {

namespace fs = std::filesystem;

bool is_standard(const std::string& domain) { return domain.empty() || domain == "ai.onnx"; }

auto naming_tensor(const std::string& name, const auto& work) {
  return in_context("the tensor '" + name + "' can't be loaded", work);
}

// Any number of tensors may share one part of a data file, so its size doesn't bound theirs.
void require_room(onnx::GraphProto& graph) {
  Room room;
  for_each_tensor(graph, [&](const onnx::TensorProto& tensor, const std::string& name) {
    room.take(naming_tensor(name, [&] { return external_bytes(tensor); }), "its external data",
              "use `backend: onnxruntime` or a machine with more");
  });
}

Graph graph_from(const onnx::GraphProto& proto, const fs::path& file, bool is_nested);

Constant constant_from(const onnx::TensorProto& proto, const std::string& name,
                       const fs::path& file) {
  return std::make_shared<const Tensor>(
      naming_tensor(name, [&] { return to_tensor(proto, file); }));
}

Attribute attribute_from(const onnx::AttributeProto& proto, const Node& node,
                         const fs::path& file) {
  switch (proto.type()) {
    case onnx::AttributeProto::INT:
      return proto.i();
    case onnx::AttributeProto::FLOAT:
      return proto.f();
    case onnx::AttributeProto::STRING:
      return proto.s();
    case onnx::AttributeProto::INTS:
      return std::vector<std::int64_t>(proto.ints().begin(), proto.ints().end());
    case onnx::AttributeProto::FLOATS:
      return std::vector<float>(proto.floats().begin(), proto.floats().end());
    case onnx::AttributeProto::STRINGS:
      return std::vector<std::string>(proto.strings().begin(), proto.strings().end());
    case onnx::AttributeProto::GRAPH:
      return std::make_shared<const Graph>(graph_from(proto.g(), file, true));
    case onnx::AttributeProto::TENSOR:
      return constant_from(proto.t(), node.name, file);
    default:
      return {};
  }
}

Node node_from(const onnx::NodeProto& proto, const fs::path& file) {
  Node node{
      .name = proto.name().empty() && proto.output_size() > 0 ? proto.output(0) : proto.name(),
      .op = is_standard(proto.domain()) ? proto.op_type() : proto.domain() + '.' + proto.op_type(),
      .inputs = {proto.input().begin(), proto.input().end()},
      .outputs = {proto.output().begin(), proto.output().end()}};
  // A Split counts even the outputs that it leaves out.
  while (node.op != "Split" && node.outputs.size() > 1 && node.outputs.back().empty())
    node.outputs.pop_back();
  for (const onnx::AttributeProto& attribute : proto.attribute()) {
    node.attributes[attribute.name()] = attribute_from(attribute, node, file);
  }
  return node;
}

Input input_from(const onnx::ValueInfoProto& proto) {
  const auto& tensor = proto.type().tensor_type();
  Input input{.name = proto.name(), .type = data_type(tensor.elem_type())};
  if (!tensor.has_shape()) return input;
  Shape shape;
  for (const auto& dimension : tensor.shape().dim()) {
    shape.push_back(dimension.has_dim_value() ? dimension.dim_value() : -1);
    input.symbols.push_back(dimension.dim_param());
  }
  input.shape = shape;
  return input;
}

constexpr std::size_t no_node = -1;

// Its inputs, and what its subgraphs capture.
std::vector<std::string> reads_of(const Node& node) {
  std::vector<std::string> names = node.inputs;
  for (const auto& [name, attribute] : node.attributes) {
    if (const auto* const nested = std::get_if<Subgraph>(&attribute))
      names.insert(names.end(), (*nested)->captures.begin(), (*nested)->captures.end());
  }
  std::erase(names, "");
  return names;
}

std::set<std::string> find_captures(const Graph& graph) {
  std::set<std::string> names(graph.outputs.begin(), graph.outputs.end());
  for (const Node& node : graph.nodes)
    std::ranges::copy(reads_of(node), std::inserter(names, names.end()));
  for (const Input& input : graph.inputs) names.erase(input.name);
  for (const auto& [name, constant] : graph.initializers) names.erase(name);
  for (const Node& node : graph.nodes) {
    for (const std::string& name : node.outputs) names.erase(name);
  }
  return names;
}

// The node that makes each value.
std::map<std::string, std::size_t> find_makers(const Graph& graph) {
  std::map<std::string, std::size_t> makers;
  const auto add = [&](const std::string& name, std::size_t maker) {
    if (!name.empty() && !makers.emplace(name, maker).second) {
      throw harness::Error(fmt::format("the value '{}' is defined twice", name));
    }
  };
  for (const Input& input : graph.inputs) add(input.name, no_node);
  for (const std::string& name : graph.captures) add(name, no_node);
  for (const auto& [name, constant] : graph.initializers) add(name, no_node);
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    for (const std::string& name : graph.nodes[i].outputs) add(name, i);
  }
  for (const std::string& name : graph.outputs) {
    if (!makers.contains(name)) throw harness::Error("nothing makes the output '" + name + "'");
  }
  return makers;
}

// For each node, those that it reads from.
std::vector<std::set<std::size_t>> find_sources(const Graph& graph) {
  const auto makers = find_makers(graph);
  std::vector<std::set<std::size_t>> sources;
  for (const Node& node : graph.nodes) {
    std::set<std::size_t>& found = sources.emplace_back();
    for (const std::string& name : reads_of(node)) {
      const auto maker = makers.find(name);
      if (maker == makers.end()) {
        throw harness::Error(
            fmt::format("the node '{}' reads '{}', which nothing makes", node.name, name));
      }
      if (maker->second != no_node) found.insert(maker->second);
    }
  }
  return sources;
}

// Kahn's algorithm. It keeps the file's order where that is a valid one.
void sort_nodes(Graph& graph) {
  std::vector<std::set<std::size_t>> awaited = find_sources(graph);
  std::vector<std::vector<std::size_t>> readers(awaited.size());
  std::set<std::size_t> ready;
  for (std::size_t i = 0; i < awaited.size(); ++i) {
    for (const std::size_t source : awaited[i]) readers[source].push_back(i);
    if (awaited[i].empty()) ready.insert(i);
  }
  std::vector<Node> sorted;
  while (!ready.empty()) {
    const std::size_t next = ready.extract(ready.begin()).value();
    sorted.push_back(std::move(graph.nodes[next]));
    for (const std::size_t reader : readers[next]) {
      awaited[reader].erase(next);
      if (awaited[reader].empty()) ready.insert(reader);
    }
  }
  if (sorted.size() < awaited.size()) {
    // Going back from any stuck node for long enough ends inside the cycle.
    std::size_t stuck = 0;
    while (awaited[stuck].empty()) ++stuck;
    for (std::size_t step = 0; step < awaited.size(); ++step) stuck = *awaited[stuck].begin();
    throw harness::Error("the graph has a cycle through the node '" + graph.nodes[stuck].name +
                         "'");
  }
  graph.nodes = std::move(sorted);
}

Graph graph_from(const onnx::GraphProto& proto, const fs::path& file, bool is_nested) {
  Graph graph;
  for (const onnx::TensorProto& tensor : proto.initializer()) {
    graph.initializers[tensor.name()] = constant_from(tensor, tensor.name(), file);
  }
  // As tensors of no type, which are refused by whatever reads them.
  for (const auto& sparse : proto.sparse_initializer()) {
    graph.initializers[sparse.values().name()] = std::make_shared<const Tensor>();
  }
  for (const onnx::ValueInfoProto& input : proto.input()) {
    if (!graph.initializers.contains(input.name())) graph.inputs.push_back(input_from(input));
  }
  for (const onnx::ValueInfoProto& output : proto.output()) graph.outputs.push_back(output.name());
  if (graph.outputs.empty()) throw harness::Error("its graph has no outputs");
  for (const onnx::NodeProto& node : proto.node()) graph.nodes.push_back(node_from(node, file));
  if (is_nested) graph.captures = find_captures(graph);
  sort_nodes(graph);
  return graph;
}

}  // namespace

Graph import_graph(const fs::path& file) {
  onnx::ModelProto model = read_model(file);
  require_room(*model.mutable_graph());
  Graph graph = graph_from(model.graph(), file, false);
  for (const auto& opset : model.opset_import()) {
    if (is_standard(opset.domain())) graph.opset = opset.version();
  }
  return graph;
}

}  // namespace onnx_gpu
