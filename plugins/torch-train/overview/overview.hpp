// What a model is made of, and how much arithmetic it does, as an engine counts it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/codec.hpp"

namespace torch_train {

struct ParameterFacts {
  std::string name;
  std::vector<std::int64_t> shape;
  std::string dtype;
  std::int64_t count = 0;
  bool is_trained = false;
  std::optional<double> mean, deviation;

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("shape", self.shape);
    field("dtype", self.dtype);
    field("count", self.count);
    field("is_trained", self.is_trained);
    field("mean", self.mean);
    field("deviation", self.deviation);
  }
};

// One pass through the model.
struct PassCount {
  std::map<std::string, double> by_module;  // each one's own, without its children's
  std::map<std::string, double> by_op;
  std::vector<std::string> by_convention;  // the ops that count as 0
  std::vector<std::string> without_formula;

  [[nodiscard]] double total() const {
    double all = 0;
    for (const auto& [op, cost] : by_op) all += cost;
    return all;
  }

  static void fields(auto& self, auto&& field) {
    field("by_module", self.by_module);
    field("by_op", self.by_op);
    field("by_convention", self.by_convention);
    field("without_formula", self.without_formula);
  }
};

struct Passes {
  PassCount forward;  // at batch 1
  std::optional<PassCount> step;
};

struct Overview {
  std::vector<ParameterFacts> parameters;
  Passes passes;           // in multiply-adds
  std::int64_t batch = 0;  // of the step
  bool has_run = false;    // the shapes alone weren't enough

  static void fields(auto& self, auto&& field) {
    field("parameters", self.parameters);
    field("forward", self.passes.forward);
    field("step", self.passes.step);
    field("batch", self.batch);
    field("has_run", self.has_run);
  }
};

}  // namespace torch_train
