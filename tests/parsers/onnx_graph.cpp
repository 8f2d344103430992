// What follows an ONNX model's import: analysis, folding and planning. Changing a file's bytes
// seldom gets that far, so here the bytes are a generator's choices.
#include "onnx_graph.hpp"

#include <algorithm>

#include "model/inputs.hpp"
#include "ops/analysis.hpp"
#include "ops/op.hpp"
#include "ops/shape_inputs.hpp"
#include "parser.hpp"
#include "plan/plan.hpp"

namespace parsers {
namespace {

using namespace onnx_gpu;

constexpr std::size_t small_memory = 1U << 14U;

Program program_of(const Graph& graph) {
  InputSettings settings{.deciding_shapes = shape_deciding_inputs(graph), .largest = small_memory};
  return analyze(graph, make_inputs(graph.inputs, settings), Room(small_memory),
                 {small_memory / 64});
}

bool is_among(const std::string& word, std::initializer_list<std::string_view> all) {
  return std::ranges::count(all, word) > 0;
}

class Generator {
 public:
  explicit Generator(Choices& choices) : choices_(choices) {}

  Graph run() {
    graph_.opset = choices_.among({18, 13, 10, 26});
    fresh({type(), shape()});
    for (std::size_t left = 1 + choices_.below(10); left > 0; --left) {
      const Graph before = graph_;
      add_node();
      try {
        const Program program = program_of(graph_);
        for (const Value* value : program.outputs) known_.emplace_back(value->name, *value);
      } catch (const harness::Error&) {
        if (left == 1 && choices_.one_in(8)) break;
        graph_ = before;
      }
    }
    if (graph_.outputs.empty() || choices_.one_in(4)) graph_.outputs.push_back(known_[0].first);
    return graph_;
  }

 private:
  std::int64_t number() {
    if (!choices_.one_in(8)) return choices_.among({1, 0, 2, -1, 1, 3, 4, -2});
    return choices_.among<std::int64_t>(
        {65, 1025, 1 << 24, INT32_MAX, 1LL << 32, 1LL << 47, INT64_MAX, INT64_MIN});
  }

  float real() {
    using Limits = std::numeric_limits<float>;
    if (!choices_.one_in(8)) return choices_.among({1.0F, 2.0F, 0.5F, 0.0F});
    return choices_.among({-1.0F, 1e-30F, 1e30F, Limits::infinity(), Limits::quiet_NaN()});
  }

  DataType type() {
    if (!choices_.one_in(3)) return DataType::float32;
    return data_type(choices_.among({7, 7, 7, 6, 9, 10, 2, 11, 13, 16}));
  }

  Shape shape() {
    Shape extents(choices_.among({4, 2, 1, 3, 4, 0, 5}));
    for (std::int64_t& extent : extents) extent = choices_.among({1, 4, 2, 4, 3, 1, 8});
    if (!extents.empty() && choices_.one_in(8)) {
      extents[choices_.below(extents.size())] = std::clamp<std::int64_t>(number(), 0, 1LL << 40);
      extents[choices_.below(extents.size())] = 0;
    }
    return extents;
  }

  // Of a length that ops ask for.
  Shape list(std::int64_t rank) {
    const std::int64_t spatial = std::max<std::int64_t>(rank - 2, 0);
    Shape numbers(choices_.among<std::int64_t>({1, rank, spatial, 2 * rank, 2 * spatial}));
    for (std::int64_t& one : numbers) one = number();
    return numbers;
  }

  // A shape that may fit beside the first input's.
  Shape partner(const Shape& first) {
    if (first.size() < 2) return choices_.one_in(2) ? Shape{} : first;
    Shape filters(first.size(), choices_.among({1, 3}));
    filters[0] = choices_.among<std::int64_t>({first[1], 4});
    filters[1] = choices_.among<std::int64_t>({first[1], 1});
    return choices_.among<Shape>(
        {first, filters, {first[1]}, {first.back()}, {first.back(), 4}, {}, shape()});
  }

  Constant constant(const TensorType& kind) {
    Tensor tensor(kind);
    const std::int64_t chosen = std::min<std::int64_t>(tensor.count(), 8);
    for (std::int64_t i = 0; i < chosen; ++i)
      is_real(kind.type) ? tensor.set(i, double{real()}) : tensor.set(i, number());
    return std::make_shared<const Tensor>(std::move(tensor));
  }

  std::string name() { return "v" + std::to_string(names_++); }

  std::string fresh(TensorType kind, bool is_constant = false) {
    double count = 1;
    for (const std::int64_t extent : kind.shape)
      count *= std::max(static_cast<double>(extent), 1e-2);
    const bool is_empty = std::ranges::count(kind.shape, 0) > 0;
    if (count > (is_empty ? 1e10 : 1024)) kind.shape = {2};
    std::string called = name();
    if (is_constant || choices_.one_in(2)) {
      graph_.initializers[called] = constant(kind);
    } else {
      graph_.inputs.push_back({called, kind.type, kind.shape, {kind.shape.size(), ""}});
    }
    if (known_.empty()) known_.emplace_back(called, kind);
    return called;
  }

  Attribute attribute(const AttributeRule& rule, const TensorType& first) {
    if (!rule.values.empty()) return rule.values[choices_.below(rule.values.size())];
    if (rule.name == "equation")
      return std::string(choices_.word(
          {"ij,jk", "...i,...i->...", "ii", "ijk->kj", "i,i,i->", "a...,b->ba", ",->i", "ij->ii"}));
    if (rule.name == "to") return static_cast<std::int64_t>(type());
    if (rule.name == "value" && choices_.one_in(2)) return constant({type(), {1}});
    if (is_among(rule.name,
                 {"axes", "dilations", "ends", "kernel_shape", "output_padding", "output_shape",
                  "pads", "perm", "split", "starts", "strides", "value_ints"})) {
      return list(first.rank());
    }
    if (is_among(rule.name, {"alpha", "beta", "cubic_coeff_a", "epsilon", "extrapolation_value",
                             "max", "min", "value", "value_float"})) {
      return real();
    }
    return number();
  }

  std::string operand(const Op& op, std::size_t i, const std::string& first,
                      const TensorType& kind) {
    if (op.name == "Range") return fresh({kind.type, {}}, true);
    if (op.name == "BatchNormalization" && i > 0 && kind.rank() > 1)
      return fresh({kind.type, {kind.shape[1]}});
    if (std::ranges::count(op.fixed_inputs, i) > 0) {
      const bool has_reals = op.name == "Resize" && i < 3;
      return fresh(
          {has_reals ? DataType::float32 : DataType::int64, {std::ssize(list(kind.rank()))}}, true);
    }
    if (i == 0) return op.name == "Where" ? fresh({DataType::boolean, kind.shape}) : first;
    if (choices_.one_in(4)) return known_[choices_.below(known_.size())].first;
    const bool indexes =
        i == 1 && (op.name.starts_with("Gather") || op.name.starts_with("Scatter"));
    return fresh({indexes ? DataType::int64 : kind.type, partner(kind.shape)});
  }

  void add_node() {
    // clang-format off
    const Op& op = *find_op(choices_.word({
        "Relu", "Abs", "Add", "Add", "ArgMax", "AveragePool", "BatchNormalization", "Cast", "Clip",
        "Concat", "Constant", "ConstantOfShape", "Conv", "Conv", "Conv", "ConvTranspose", "Div",
        "Dropout", "Equal", "Erf", "Exp", "Expand", "Flatten", "Floor", "Gather", "GatherElements",
        "Gelu", "Gemm", "GlobalAveragePool", "Greater", "HardSigmoid", "HardSwish", "Identity",
        "LayerNormalization", "LeakyRelu", "Less", "Log", "MatMul", "Max", "MaxPool", "Min", "Mod",
        "Mul", "Neg", "PRelu", "Pad", "Pow", "Range", "ReduceMax", "ReduceMean", "ReduceSum",
        "Reshape", "Resize", "Resize", "Shape", "Sigmoid", "Slice", "Softmax", "Softplus", "Split",
        "Sqrt", "Squeeze", "Sub", "Sum", "Tanh", "Tile", "TopK", "Transpose", "Unsqueeze", "Where",
        "And", "ArgMin", "Attention", "BitShift", "ConvInteger", "CumSum", "DepthToSpace",
        "DequantizeLinear", "DynamicQuantizeLinear", "Einsum", "Elu", "EyeLike", "GRU", "GatherND",
        "GridSample", "GroupNormalization", "Hardmax", "If", "InstanceNormalization", "LRN", "LSTM",
        "LpPool", "MatMulInteger", "OneHot", "QuantizeLinear", "RMSNormalization", "ReduceL2",
        "ReduceProd", "RotaryEmbedding", "ScatterElements", "ScatterND", "Sin", "SpaceToDepth",
        "TensorScatter", "Trilu"}));
    // clang-format on
    const auto [first, kind] =
        choices_.one_in(3) ? known_[choices_.below(known_.size())] : known_.back();
    Node node{.name = name(), .op = op.name};
    const std::size_t most = std::min<std::size_t>(op.most_inputs, 5);
    const std::size_t count = most - (choices_.one_in(2) ? choices_.below(most + 1) : 0);
    for (std::size_t i = 0; i < count; ++i)
      node.inputs.push_back(choices_.one_in(16) ? "" : operand(op, i, first, kind));
    for (const AttributeRule& rule : op.attributes) {
      if (choices_.one_in(is_among(rule.name, {"axis", "kernel_shape", "to"}) ? 2 : 5))
        node.attributes[rule.name] = attribute(rule, kind);
    }
    node.outputs = {node.name};
    if (choices_.one_in(8)) node.outputs.push_back(name());
    graph_.outputs = node.outputs;
    graph_.nodes.push_back(std::move(node));
  }

  Choices& choices_;
  Graph graph_;
  std::vector<std::pair<std::string, TensorType>> known_;
  int names_ = 0;
};

void check_program(const Program& program) {
  for (const auto& value : program.values) {
    const Tensor* const held = value->constant.get();
    expect(held == nullptr || (held->type == value->type && held->shape == value->shape &&
                               held->data.size() == value->bytes()),
           "a constant has its value's type, shape and size");
  }
  for (const Instruction& instruction : program.instructions) {
    expect(find_op(instruction.op)->folds == static_cast<bool>(instruction.operation.fold),
           "an op says whether it folds");
  }
}

void check_plan(const Plan& plan) {
  const auto check_region = [&](const Region& region) {
    expect(region.size == 0 || region.offset + region.size <= plan.blocks.at(region.block).size,
           "a region lies inside its block");
  };
  for (const Task& task : plan.tasks) {
    for (const Dispatch& dispatch : task.dispatches) {
      const auto& [writes, reads, addressed, arguments] = dispatch.operands;
      for (const auto* all : {&writes, &reads, &addressed}) {
        for (const Region& region : *all) {
          check_region(region);
          expect(region.size <= small_memory, "a binding fits");
        }
      }
    }
  }
  for (const Placement& output : plan.outputs) {
    check_region(output.region);
    expect(output.region.size >= output.value->count() * size_of(output.element),
           "an output's region holds it");
  }
}

PlanOptions any_options(Choices& choices) {
  using enum vulkan::DeviceKind;
  return {.device = {.largest_binding = small_memory,
                     .binding_alignment = choices.among<std::size_t>({16, 256}),
                     .has_int64 = true,
                     .has_fp16_storage = true},
          .tune_for = choices.among({software, discrete, integrated}),
          .fuse = !choices.one_in(4),
          .fp16 = choices.one_in(4),
          .conv = choices.word({"auto", "direct", "shared", "winograd2", "winograd4", "split"}),
          .matmul = choices.word({"auto", "split", "attention"})};
}

std::string sample(Choices& choices) { return choices.bytes(400); }

bool check(std::string_view bytes) {
  Choices choices(bytes);
  const Graph graph = any_graph(choices);
  return check_graph(graph, choices);
}

const bool added = add({"onnx_graph", sample, check, {}, {}});

}  // namespace

Graph any_graph(Choices& choices) { return Generator(choices).run(); }

bool check_graph(const Graph& graph, Choices& choices) {
  try {
    const Program program = program_of(graph);
    check_program(program);
    check_plan(make_plan(program, any_options(choices)));
    return true;
  } catch (const harness::Error&) {
    return false;
  }
}

}  // namespace parsers
