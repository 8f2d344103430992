#include "sample/model_writer.hpp"

#include <onnx/onnx_pb.h>

#include "base/files.hpp"

namespace onnx_gpu {
namespace {

void declare(onnx::ValueInfoProto& info, const std::string& name, const Shape& shape) {
  info.set_name(name);
  auto& tensor = *info.mutable_type()->mutable_tensor_type();
  tensor.set_elem_type(onnx::TensorProto::FLOAT);
  for (const std::int64_t extent : shape) {
    auto& dimension = *tensor.mutable_shape()->add_dim();
    extent < 0 ? dimension.set_dim_param("batch") : dimension.set_dim_value(extent);
  }
}

void set(onnx::AttributeProto& attribute, std::int64_t value) {
  attribute.set_type(onnx::AttributeProto::INT);
  attribute.set_i(value);
}

void set(onnx::AttributeProto& attribute, const std::string& value) {
  attribute.set_type(onnx::AttributeProto::STRING);
  attribute.set_s(value);
}

void set(onnx::AttributeProto& attribute, const Shape& values) {
  attribute.set_type(onnx::AttributeProto::INTS);
  attribute.mutable_ints()->Assign(values.begin(), values.end());
}

onnx::NodeProto& last_node(onnx::ModelProto& model) {
  return *model.mutable_graph()->mutable_node()->rbegin();
}

}  // namespace

ModelWriter::ModelWriter() : model_(std::make_unique<onnx::ModelProto>()) {
  model_->set_ir_version(8);
  model_->set_producer_name("harness");
  model_->add_opset_import()->set_version(17);
  model_->mutable_graph()->set_name("sample");
}

ModelWriter::~ModelWriter() = default;

void ModelWriter::input(const std::string& name, const Shape& shape) {
  declare(*model_->mutable_graph()->add_input(), name, shape);
}

void ModelWriter::output(const std::string& name, const std::string& value, const Shape& shape) {
  for (onnx::NodeProto& maker : *model_->mutable_graph()->mutable_node()) {
    if (maker.output(0) == value) maker.set_output(0, name);
  }
  declare(*model_->mutable_graph()->add_output(), name, shape);
}

std::string ModelWriter::constant(const Tensor& tensor) {
  onnx::TensorProto& added = *model_->mutable_graph()->add_initializer();
  added.set_name("constant_" + std::to_string(model_->graph().initializer_size()));
  added.set_data_type(static_cast<int>(tensor.type));
  added.mutable_dims()->Assign(tensor.shape.begin(), tensor.shape.end());
  added.set_raw_data(tensor.data.data(), tensor.data.size());
  return added.name();
}

std::string ModelWriter::node(const std::string& op, const Names& inputs,
                              const Attributes& attributes) {
  onnx::NodeProto& added = *model_->mutable_graph()->add_node();
  added.set_op_type(op);
  added.set_name(op + '_' + std::to_string(model_->graph().node_size()));
  added.mutable_input()->Assign(inputs.begin(), inputs.end());
  added.add_output(added.name() + "_0");
  for (const auto& [name, value] : attributes) {
    onnx::AttributeProto& attribute = *added.add_attribute();
    attribute.set_name(name);
    std::visit([&](const auto& held) { set(attribute, held); }, value);
  }
  return added.output(0);
}

ModelWriter::Names ModelWriter::split(const std::string& value, std::int64_t axis,
                                      const Shape& sizes) {
  node("Split", {value, constant(Tensor::of(sizes))}, {{"axis", axis}});
  onnx::NodeProto& added = last_node(*model_);
  for (std::size_t i = 1; i < sizes.size(); ++i)
    added.add_output(added.name() + '_' + std::to_string(i));
  return {added.output().begin(), added.output().end()};
}

void ModelWriter::save(const std::filesystem::path& file) const {
  harness::base::write_file(file, model_->SerializeAsString());
}

}  // namespace onnx_gpu
