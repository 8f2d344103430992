#include "ops/refusals.hpp"

#include <algorithm>

namespace onnx_gpu {
namespace {

// The supported ops have the same meaning in all of these, or tell the difference.
constexpr std::int64_t oldest_opset = 7;
constexpr std::int64_t newest_opset = 26;

std::string text_of(const Attribute& attribute) {
  if (const auto* const text = std::get_if<std::string>(&attribute)) return *text;
  if (const auto* const number = std::get_if<std::int64_t>(&attribute))
    return std::to_string(*number);
  return "?";
}

std::string place_of(const std::string& node) { return "node '" + node + "'"; }

}  // namespace

bool runs_on_device(DataType type) {
  return type == DataType::float32 || type == DataType::float16 || type == DataType::int32 ||
         type == DataType::int64 || type == DataType::boolean || is_narrow(type);
}

void Refusals::add(const std::string& what, const std::string& where) {
  places_[what].push_back(where);
}

bool Refusals::check_opset(const Graph& graph) {
  if (graph.opset >= oldest_opset && graph.opset <= newest_opset) return true;
  add(fmt::format("opset {}", graph.opset),
      fmt::format("it takes {} to {}", oldest_opset, newest_opset));
  return false;
}

bool Refusals::check_type(DataType type, const std::string& where) {
  if (!runs_on_device(type)) add("the type " + name_of(type), where);
  return runs_on_device(type);
}

bool Refusals::check_node(const Node& node) {
  const Op* const op = find_op(node.op);
  if (op == nullptr) {
    add("the op " + node.op, place_of(node.name));
    return false;
  }
  bool is_fine = true;
  for (const auto& [name, value] : node.attributes) {
    const auto rule = std::ranges::find(op->attributes, name, &AttributeRule::name);
    const bool is_known = rule != op->attributes.end();
    if (is_known &&
        (rule->values.empty() || std::ranges::count(rule->values, text_of(value)) > 0)) {
      continue;
    }
    add(node.op + " with " + name + (is_known ? '=' + text_of(value) : ""), place_of(node.name));
    is_fine = false;
  }
  return is_fine;
}

bool Refusals::check_types(const Op& op, const Instruction& instruction) {
  const std::string place = place_of(instruction.name);
  for (std::size_t i = 0; i < instruction.inputs.size(); ++i) {
    const Value* const input = instruction.inputs[i];
    const bool is_read = input != nullptr && std::ranges::count(op.fixed_inputs, i) == 0;
    if (is_read && !check_type(input->type, place)) return false;
  }
  for (const TensorType& result : instruction.operation.results) {
    if (!check_type(result.type, place)) return false;
  }
  const DataType type = instruction.inputs[0]->type;
  const bool is_taken = op.types == Types::all || is_real(type) ||
                        (op.types == Types::numbers && type != DataType::boolean);
  if (!is_taken) add(instruction.origin + " of " + name_of(type), place);
  return is_taken;
}

void Refusals::raise() const {
  if (places_.empty()) return;
  std::vector<std::string> items;
  items.reserve(places_.size());
  for (const auto& [what, places] : places_) {
    const std::string more =
        places.size() > 1 ? fmt::format(" and {} more", places.size() - 1) : "";
    items.push_back(fmt::format("{} ({}{})", what, places[0], more));
  }
  throw Refused(fmt::format("it doesn't support {}. Set `backend: onnxruntime` for this model",
                            fmt::join(items, "; ")));
}

}  // namespace onnx_gpu
