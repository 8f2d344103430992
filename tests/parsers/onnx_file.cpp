// ONNX files. They are written here field by field, with the numbers of onnx.proto, so that the
// reader is not checked against its own library.
#include <harness/plugin.hpp>

#include <algorithm>
#include <set>

#include "onnx_graph.hpp"
#include "parser.hpp"

namespace parsers {
namespace {

using namespace onnx_gpu;

std::string varint(std::uint64_t number) {
  std::string bytes;
  for (; number >= 0x80; number >>= 7U) bytes += static_cast<char>(number | 0x80U);
  return bytes + static_cast<char>(number);
}

std::string field(unsigned tag, std::int64_t number) { return varint(tag << 3U) + varint(number); }

std::string field(unsigned tag, const std::string& bytes) {
  return varint((tag << 3U) | 2U) + varint(bytes.size()) + bytes;
}

template <class Item>
std::string fields(unsigned tag, const std::vector<Item>& items) {
  std::string bytes;
  for (const Item& item : items) bytes += field(tag, item);
  return bytes;
}

class Writer {
 public:
  std::string model(const Graph& graph) {
    std::string bytes;
    for (const Node& one : graph.nodes) bytes += field(1, node(one));
    for (const auto& [name, held] : graph.initializers)
      bytes += field(5, field(8, name) + tensor(*held));
    for (const Input& input : graph.inputs) {
      std::string shape;
      for (const std::int64_t extent : *input.shape) shape += field(1, field(1, extent));
      const std::string type = field(1, static_cast<std::int64_t>(input.type)) + field(2, shape);
      bytes += field(11, field(1, input.name) + field(2, field(1, type)));
    }
    for (const std::string& name : graph.outputs) bytes += field(12, field(1, name));
    return field(7, bytes) + field(8, field(2, graph.opset));
  }

  Choices* choices = nullptr;  // without them, every tensor is raw
  std::string external;

 private:
  std::string tensor(const Tensor& held) {
    const std::string head = fields(1, held.shape) + field(2, static_cast<std::int64_t>(held.type));
    const std::string data(reinterpret_cast<const char*>(held.data.data()), held.data.size());
    const std::size_t way = choices == nullptr ? 0 : choices->below(4);
    if (way == 1 && held.type == DataType::float32) return head + field(4, data);
    if (way == 1 && held.type == DataType::int64) return head + fields(7, held.integers());
    if (way == 1 && held.type == DataType::int32) return head + fields(5, held.integers());
    if (way != 2) return head + field(9, data);
    const std::string offset = std::to_string(std::exchange(external, external + data).size());
    return head + field(13, field(1, "location") + field(2, "data.bin")) +
           field(13, field(1, "offset") + field(2, offset)) + field(14, 1);
  }

  std::string attribute(const Attribute& value) {
    if (const auto* real = std::get_if<float>(&value))
      return field(20, 1) + '\x15' + std::string(reinterpret_cast<const char*>(real), sizeof *real);
    if (const auto* whole = std::get_if<std::int64_t>(&value))
      return field(20, 2) + field(3, *whole);
    if (const auto* text = std::get_if<std::string>(&value)) return field(20, 3) + field(4, *text);
    if (const auto* list = std::get_if<Shape>(&value)) return field(20, 7) + fields(8, *list);
    return field(20, 4) + field(5, tensor(*std::get<Constant>(value)));
  }

  std::string node(const Node& one) {
    std::string bytes = fields(1, one.inputs) + fields(2, one.outputs) + field(4, one.op);
    for (const auto& [name, value] : one.attributes)
      bytes += field(5, field(1, name) + attribute(value));
    return bytes;
  }
};

std::string sample(Choices& choices) {
  Writer writer;
  writer.choices = &choices;
  return writer.model(any_graph(choices));
}

void expect_sorted(const Graph& graph) {
  std::set<std::string> made{""};
  for (const Input& input : graph.inputs) made.insert(input.name);
  for (const auto& [name, held] : graph.initializers) made.insert(name);
  const auto is_made = [&](const std::string& name) { return made.contains(name); };
  for (const Node& node : graph.nodes) {
    expect(std::ranges::all_of(node.inputs, is_made), "a node follows what it reads");
    made.insert(node.outputs.begin(), node.outputs.end());
  }
  expect(std::ranges::all_of(graph.outputs, is_made), "every output is made");
}

bool check(std::string_view bytes) {
  [[maybe_unused]] static const auto beside = scratch_file("data.bin", std::string(4096, '\1'));
  Graph graph;
  try {
    graph = import_graph(scratch_file("model.onnx", bytes));
  } catch (const harness::Error&) {
    return false;
  }
  expect_sorted(graph);
  Choices choices(bytes.size());
  check_graph(graph, choices);
  return true;
}

void any_storage_gives_the_same_graph(Choices& choices) {
  const Graph graph = any_graph(choices);
  Writer writer;
  writer.choices = &choices;
  const auto file = scratch_file("model.onnx", writer.model(graph));
  scratch_file("data.bin", writer.external + std::string(4096, '\1'));
  expect_same(Writer().model(import_graph(file)), Writer().model(graph));
}

void nodes_in_any_order_are_sorted(Choices& choices) {
  Graph graph = any_graph(choices);
  for (Node& node : graph.nodes) std::swap(node, graph.nodes[choices.below(graph.nodes.size())]);
  const Graph read = import_graph(scratch_file("model.onnx", Writer().model(graph)));
  expect(read.nodes.size() == graph.nodes.size(), "no node is lost");
  expect_sorted(read);
}

const bool added = add({"onnx_file",
                        sample,
                        check,
                        {{"any_storage_gives_the_same_graph", any_storage_gives_the_same_graph},
                         {"nodes_in_any_order_are_sorted", nodes_in_any_order_are_sorted}},
                        {}});

}  // namespace
}  // namespace parsers
