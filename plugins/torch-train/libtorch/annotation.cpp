#include "annotation.hpp"

#include <limits>

namespace torch_train {
namespace {

using harness::Value;
using Methods = Annotation::Methods;

bool is_flag(const Value& value) { return value.kind() == HARNESS_VALUE_BOOL; }

Methods names_in(const Value& value) {
  if (value.is_list()) return value.as<Methods>();
  if (value.kind() == HARNESS_VALUE_STRING) return {value.as<std::string>()};
  throw harness::Error("'" + value.name() + "' must name methods, such as [step, zero_grad]");
}

std::optional<Methods> methods_of(const Value& value) {
  if (!is_flag(value)) return names_in(value);
  return value.as<bool>() ? std::optional(Methods{}) : std::nullopt;
}

int depth_of(const Value& value) {
  if (!is_flag(value)) return value.as<std::uint16_t>();
  return value.as<bool>() ? std::numeric_limits<std::uint16_t>::max() : 0;
}

}  // namespace

Annotation read_annotation(const Value& settings) {
  Annotation annotation;
  for (std::size_t i = 0; i < settings.size(); ++i) {
    const std::string key = settings.key(i);
    const Value value = settings.at(i);
    if (key == "modules") {
      annotation.modules = depth_of(value);
    } else if (key == "model") {
      annotation.model = names_in(value);
    } else if (key == "optimizer") {
      annotation.optimizer = methods_of(value);
    } else if (key == "dataset") {
      annotation.dataset = methods_of(value);
    } else if (key == "transforms") {
      annotation.transforms = value.as<bool>();
    } else if (key == "method_names") {
      annotation.method_names = value.as<bool>();
    } else {
      throw harness::Error("'annotate' has no '" + key +
                           "'; it takes modules, model, optimizer, dataset, transforms and "
                           "method_names");
    }
  }
  return annotation;
}

}  // namespace torch_train
