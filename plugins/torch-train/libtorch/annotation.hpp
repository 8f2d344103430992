// The `annotate` parameter: what gets ranges, with no change to the model.
#pragma once

#include <harness/plugin.hpp>

#include <optional>
#include <string>
#include <vector>

namespace torch_train {

struct Annotation {
  using Methods = std::vector<std::string>;

  int modules = 0;  // levels below the model
  Methods model;
  std::optional<Methods> optimizer;  // empty for the usual one
  std::optional<Methods> dataset;
  bool transforms = false;
  bool method_names = false;
};

Annotation read_annotation(const harness::Value& settings);

}  // namespace torch_train
