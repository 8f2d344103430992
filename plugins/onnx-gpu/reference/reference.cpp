#include "reference/reference.hpp"

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <set>

#include "model/protobuf.hpp"
#include "reference/values.hpp"

namespace onnx_gpu {
namespace {

namespace fs = std::filesystem;

const std::string own_suffix = " (ONNX Runtime's own)";

// Returns the standard opset that it had.
std::int64_t set_opset(onnx::ModelProto& model, std::int64_t version) {
  std::int64_t before = 0;
  for (auto& opset : *model.mutable_opset_import()) {
    if (!opset.domain().empty() && opset.domain() != "ai.onnx") continue;
    before = opset.version();
    opset.set_version(version);
  }
  return before;
}

void impose(onnx::GraphProto& graph, const NamedTensors& imposed) {
  for (onnx::NodeProto& node : *graph.mutable_node()) {
    for (onnx::AttributeProto& attribute : *node.mutable_attribute()) {
      if (node.op_type() == "TopK" && attribute.name() == "sorted") attribute.set_i(1);
    }
    for (std::string& output : *node.mutable_output()) {
      if (!imposed.contains(output)) continue;
      onnx::ValueInfoProto& input = *graph.add_input();
      input.set_name(output);
      input.mutable_type()->mutable_tensor_type()->set_elem_type(
          static_cast<int>(imposed.at(output).type));
      output += own_suffix;
    }
  }
}

Ort::Session load(const Ort::Env& environment, const fs::path& file,
                  const std::vector<std::string>& outputs, const NamedTensors& imposed) {
  onnx::ModelProto model = read_model(file);
  onnx::GraphProto& graph = *model.mutable_graph();
  impose(graph, imposed);
  graph.clear_output();
  graph.clear_value_info();
  for (const std::string& name : outputs) graph.add_output()->set_name(name);

  Ort::SessionOptions options;
  options.SetGraphOptimizationLevel(ORT_DISABLE_ALL).SetIntraOpNumThreads(1).DisableCpuMemArena();
  // It refuses a link that leads out of the folder, as those in Hugging Face's cache do.
  name_data_files_from_root(model, file);
  options.AddConfigEntry("session.model_external_initializers_file_folder_path", "/");
  // ONNX Runtime trails the standard, in its opsets and in its kernels for them. Those after 21
  // only add ops, attributes and types, so the oldest that it accepts will do.
  model.set_ir_version(std::min<std::int64_t>(model.ir_version(), 10));
  const std::int64_t own = set_opset(model, 0);
  std::string refusal;
  for (const std::int64_t opset : {21, 23, 24, 26}) {
    set_opset(model, std::min(own, opset));
    const std::string bytes = model.SerializeAsString();
    try {
      return {environment, bytes.data(), bytes.size(), options};
    } catch (const Ort::Exception& error) {
      refusal = error.what();
    }
    if (opset >= own) break;
  }
  throw NoReference(refusal);
}

}  // namespace

Reference run_reference(const fs::path& model, const NamedTensors& inputs,
                        const std::vector<std::string>& wanted, const NamedTensors& imposed) {
  std::set<std::string> distinct(wanted.begin(), wanted.end());
  for (const auto& [name, tensor] : imposed) distinct.insert(name + own_suffix);
  const std::vector<std::string> outputs(distinct.begin(), distinct.end());
  const Ort::Env environment(ORT_LOGGING_LEVEL_FATAL, "harness");
  Ort::Session session = load(environment, model, outputs, imposed);

  std::vector<std::string> names;
  std::vector<Tensor> tensors;
  for (const NamedTensors* given : {&inputs, &imposed}) {
    for (const auto& [name, tensor] : *given) {
      names.push_back(name);
      tensors.push_back(tensor);
    }
  }
  try {
    tensors = copies_of(session.Run(Ort::RunOptions(), pointers_to(names).data(),
                                    views_of(tensors).data(), names.size(),
                                    pointers_to(outputs).data(), outputs.size()));
  } catch (const Ort::Exception& error) {
    throw ReferenceFails(error.what());
  }
  Reference reference;
  for (std::size_t i = 0; i < outputs.size(); ++i)
    reference.values[outputs[i]] = std::move(tensors[i]);
  for (const auto& [name, tensor] : imposed) {
    reference.replaced[name] = std::move(reference.values.extract(name + own_suffix).mapped());
  }
  return reference;
}

}  // namespace onnx_gpu
