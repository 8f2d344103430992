#include <harness/plugin.hpp>
#include <torch/csrc/jit/api/module.h>
#include <torch/csrc/jit/serialization/import.h>

#include "network.hpp"

namespace torch_train {
namespace {

void collect(const c10::IValue& value, Tensors& tensors) {
  if (value.isTensor()) {
    tensors.push_back(value.toTensor());
  } else if (value.isTuple()) {
    for (const c10::IValue& item : value.toTupleRef().elements()) collect(item, tensors);
  } else if (value.isList()) {
    for (const c10::IValue& item : value.toListRef()) collect(item, tensors);
  } else if (value.isGenericDict()) {
    for (const auto& entry : value.toGenericDict()) collect(entry.value(), tensors);
  } else if (value.isObject()) {
    for (const c10::IValue& slot : value.toObjectRef().slots()) collect(slot, tensors);
  }
}

// TorchScript checks types exactly, so a list may have to be a tuple, or a list of one type.
c10::IValue to_script(const Input& input, c10::TypePtr type) {
  using Kind = Input::Kind;
  if (input.kind == Kind::none) return {};
  if (input.kind == Kind::tensor) return input.tensor;
  if (const auto optional = type->cast<c10::OptionalType>()) type = optional->getElementType();
  const auto& inner = type->containedTypes();
  if (input.kind == Kind::map && type->kind() == c10::TypeKind::DictType) {
    c10::impl::GenericDict map(inner[0], inner[1]);
    for (const Input& item : input.items) map.insert(item.key, to_script(item, inner[1]));
    return map;
  }
  if (input.kind == Kind::list && type->kind() == c10::TypeKind::ListType) {
    c10::impl::GenericList list(inner[0]);
    for (const Input& item : input.items) list.push_back(to_script(item, inner[0]));
    return list;
  }
  if (type->kind() != c10::TypeKind::TupleType || inner.size() != input.items.size()) {
    throw harness::Error(c10::str("'input' has a ", input.kind == Kind::map ? "map" : "list",
                                  " of ", input.items.size(), " where the model takes ",
                                  type->repr_str()));
  }
  std::vector<c10::IValue> items;
  items.reserve(inner.size());
  for (const Input& item : input.items) items.push_back(to_script(item, inner[items.size()]));
  return c10::ivalue::Tuple::create(std::move(items));
}

class ScriptNetwork final : public Network {
 public:
  explicit ScriptNetwork(torch::jit::Module loaded) : module_(std::move(loaded)) {}

  void set_training(bool on) override {
    if (module_.hasattr("training")) module_.train(on);  // torch.jit.freeze removes it
  }

  Tensors forward(const Input& arguments) override {
    const torch::jit::Method method = module_.get_method("forward");
    const c10::FunctionSchema& schema = method.function().getSchema();
    std::vector<c10::IValue> positional;
    torch::jit::Kwargs keywords;
    for (const Input& item : arguments.items) {
      const bool is_keyword = arguments.kind == Input::Kind::map;
      const std::size_t index =  // the first is `self`, and the call refuses one that it lacks
          is_keyword ? schema.argumentIndexWithName(item.key).value_or(0) : positional.size() + 1;
      const c10::TypePtr type = index < schema.arguments().size() ? schema.arguments()[index].type()
                                                                  : c10::NoneType::get();
      (is_keyword ? keywords[item.key] : positional.emplace_back()) = to_script(item, type);
    }
    Tensors tensors;
    collect(method(std::move(positional), keywords), tensors);
    return tensors;
  }

  [[nodiscard]] NamedTensors parameters() const override {
    NamedTensors all;
    for (const auto& [name, parameter] : module_.named_parameters())
      all.emplace_back(name, parameter);
    return all;
  }

  [[nodiscard]] std::unique_ptr<Network> weightless() const override {
    const c10::AutoGradMode gradients(false);
    auto twin = std::make_unique<ScriptNetwork>(module_.deepcopy(at::Device(at::kMeta)));
    const NamedTensors own = parameters(), copies = twin->parameters();
    for (std::size_t i = 0; i < own.size(); ++i)
      copies.at(i).second.set_requires_grad(own[i].second.requires_grad());
    return twin;
  }

  [[nodiscard]] Tensors buffers() const override {
    Tensors all;
    for (const at::Tensor& buffer : module_.buffers()) all.push_back(buffer);
    return all;
  }

 private:
  torch::jit::Module module_;
};

}  // namespace

std::unique_ptr<Network> load_script(const std::filesystem::path& file, c10::Device device) {
  try {
    return std::make_unique<ScriptNetwork>(torch::jit::load(file.string(), device));
  } catch (const c10::Error& error) {
    throw harness::Error(file.string() +
                         " isn't a TorchScript file that this LibTorch can load; write one with "
                         "torch.jit.script(model).save(path), not torch.save: " +
                         error.what_without_backtrace());
  }
}

}  // namespace torch_train
