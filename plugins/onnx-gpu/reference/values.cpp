#include "reference/values.hpp"

#include <algorithm>

namespace onnx_gpu {

std::vector<Input> inputs_of(const Ort::Session& session) {
  std::vector<Input> inputs;
  for (const std::string& name : session.GetInputNames()) {
    const Ort::TypeInfo type = session.GetInputTypeInfo(inputs.size());
    Input& input = inputs.emplace_back(Input{name});
    if (type.GetONNXType() != ONNX_TYPE_TENSOR) continue;
    const auto declared = type.GetTensorTypeAndShapeInfo();
    input.type = data_type(declared.GetElementType());
    // Here a scalar looks the same as an open rank.
    input.may_be_scalar = declared.GetDimensionsCount() == 0;
    if (input.may_be_scalar) continue;
    input.shape = declared.GetShape();
    for (const char* symbol : declared.GetSymbolicDimensions()) input.symbols.emplace_back(symbol);
  }
  return inputs;
}

std::vector<Ort::Value> views_of(std::vector<Tensor>& tensors) {
  const auto memory = Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault);
  std::vector<Ort::Value> values;
  values.reserve(tensors.size());
  for (Tensor& tensor : tensors) {
    values.push_back(Ort::Value::CreateTensor(memory, tensor.data.data(), tensor.data.size(),
                                              tensor.shape.data(), tensor.shape.size(),
                                              static_cast<ONNXTensorElementDataType>(tensor.type)));
  }
  return values;
}

Ort::Value strings_of(const Shape& shape, const std::vector<std::string>& texts) {
  Ort::Value value = Ort::Value::CreateTensor(Ort::AllocatorWithDefaultOptions(), shape.data(),
                                              shape.size(), ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING);
  std::vector<const char*> all(element_count(shape));
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = texts[i % texts.size()].c_str();
  value.FillStringTensor(all.data(), all.size());
  return value;
}

std::vector<Tensor> copies_of(const std::vector<Ort::Value>& values) {
  std::vector<Tensor> tensors(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!values[i].HasValue() || !values[i].IsTensor()) continue;
    const auto kind = values[i].GetTensorTypeAndShapeInfo();
    tensors[i] = Tensor({data_type(kind.GetElementType()), kind.GetShape()});
    void* data = nullptr;  // not by GetTensorRawData, which needs version 1.23
    Ort::ThrowOnError(Ort::GetApi().GetTensorMutableData(values[i], &data));
    std::copy_n(static_cast<const std::byte*>(data), tensors[i].data.size(),
                tensors[i].data.begin());
  }
  return tensors;
}

std::vector<const char*> pointers_to(const std::vector<std::string>& names) {
  std::vector<const char*> pointers;
  pointers.reserve(names.size());
  for (const std::string& name : names) pointers.push_back(name.c_str());
  return pointers;
}

}  // namespace onnx_gpu
