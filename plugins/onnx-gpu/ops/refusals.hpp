// What the engine can't run, gathered for one message.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "ops/op.hpp"

namespace onnx_gpu {

bool runs_on_device(DataType type);

// The model is valid, but the engine can't run it.
class Refused : public harness::Error {
 public:
  using Error::Error;
};

class Refusals {
 public:
  // `what` is such as "Resize with mode=area".
  void add(const std::string& what, const std::string& where);

  // These say whether they found nothing to add.
  bool check_opset(const Graph& graph);
  bool check_type(DataType type, const std::string& where);
  bool check_node(const Node& node);  // all that needs no shapes
  bool check_types(const Op& op, const Instruction& instruction);

  // Throws Refused, unless there are none.
  void raise() const;

 private:
  std::map<std::string, std::vector<std::string>> places_;
};

}  // namespace onnx_gpu
