#include "model/protobuf.hpp"

#include <fmt/format.h>
#include <harness/plugin.hpp>
#include <onnx/inliner/inliner.h>
#include <onnx/onnx_pb.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <map>
#include <set>

#include "model/room.hpp"

namespace onnx_gpu {
namespace {

namespace fs = std::filesystem;

void parse(const fs::path& file, google::protobuf::MessageLite& message, const char* kind) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream || fs::is_directory(file)) throw harness::Error("it isn't a file that can be read");
  std::error_code unknown;
  if (const auto size = fs::file_size(file, unknown); !unknown && size >= 1U << 31U) {
    throw harness::Error(fmt::format(
        "it has {}, and an ONNX {} must have less than 2 GiB; save its tensors as external data",
        bytes_text(size), kind));
  }
  if (message.ParseFromIstream(&stream)) return;
  stream.clear();
  std::string first_line(23, '\0');
  stream.seekg(0).read(first_line.data(), std::ssize(first_line));
  throw harness::Error(first_line == "version https://git-lfs"
                           ? "it is a Git LFS pointer; run `git lfs pull`"
                           : fmt::format("it isn't an ONNX {}, or is corrupt or truncated", kind));
}

bool is_inside(const fs::path& file, const fs::path& folder) {
  const fs::path relative = file.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

// Model caches keep both the model and its data as links into one other folder, so that is allowed.
fs::path locate(const std::string& location, const fs::path& model) {
  const fs::path folder = fs::canonical(fs::absolute(model).parent_path());
  const fs::path named = (folder / location).lexically_normal();
  std::error_code failed;
  const fs::path real = fs::weakly_canonical(named, failed);
  if (failed) {
    throw harness::Error(
        fmt::format("its data file '{}' can't be read: {}", location, failed.message()));
  }
  if (!is_inside(named, folder) ||
      !(is_inside(real, folder) || is_inside(real, fs::canonical(model).parent_path()))) {
    throw harness::Error(fmt::format("its data file '{}' is outside the model's folder", location));
  }
  if (!fs::is_regular_file(real)) {
    throw harness::Error(fmt::format("its data file {} is missing", named.string()));
  }
  return real;
}

std::uintmax_t number_in(const std::string& text, std::uintmax_t absent) {
  std::uintmax_t number = absent;
  const char* const end = text.data() + text.size();
  const auto [stop, failed] = std::from_chars(text.data(), end, number);
  if (!text.empty() && (stop != end || failed != std::errc())) {
    throw harness::Error(fmt::format("'{}' isn't a place in its data file", text));
  }
  return number;
}

void require_size(std::uintmax_t found, std::uintmax_t needed, const char* unit) {
  if (found != needed) {
    throw harness::Error(fmt::format("it has {} {}, but its shape needs {}", found, unit, needed));
  }
}

Tensor from_external(const onnx::TensorProto& proto, const TensorType& kind,
                     const fs::path& model) {
  std::map<std::string, std::string> keys;
  for (const auto& entry : proto.external_data()) keys[entry.key()] = entry.value();
  const fs::path file = locate(keys["location"], model);
  const std::uintmax_t offset = number_in(keys["offset"], 0);
  require_size(number_in(keys["length"], kind.bytes()), kind.bytes(), "bytes");
  const std::uintmax_t size = fs::file_size(file);
  if (offset > size || kind.bytes() > size - offset) {
    throw harness::Error(fmt::format("its data file {} is truncated", file.string()));
  }
  Tensor tensor(kind);
  if (!std::ifstream(file, std::ios::binary)
           .seekg(static_cast<std::streamoff>(offset))
           .read(reinterpret_cast<char*>(tensor.data.data()), std::ssize(tensor.data))) {
    throw harness::Error(fmt::format("its data file {} can't be read", file.string()));
  }
  return tensor;
}

// Narrow types lie in the low bytes of a wider field, the 16-bit reals as their bits.
template <class Field>
Tensor from_field(const Field& field, const TensorType& kind) {
  require_size(field.size(), kind.count(), "elements");
  Tensor tensor(kind);
  auto to = tensor.data.begin();
  for (const auto& value : field) {
    to = std::ranges::copy(std::as_bytes(std::span(&value, 1)).first(size_of(kind.type)), to).out;
  }
  return tensor;
}

void add_calls(const google::protobuf::RepeatedPtrField<onnx::NodeProto>& nodes,
               std::set<std::string>& calls) {
  for (const onnx::NodeProto& node : nodes) {
    calls.insert(node.domain() + '.' + node.op_type());
    for (const onnx::AttributeProto& attribute : node.attribute())
      add_calls(attribute.g().node(), calls);
  }
}

// The inliner would recurse until the stack ends. Each round drops the functions that call none of
// those that are left.
void refuse_recursion(const onnx::ModelProto& model) {
  std::map<std::string, std::set<std::string>> callees;
  for (const onnx::FunctionProto& function : model.functions())
    add_calls(function.node(), callees[function.domain() + '.' + function.name()]);
  const auto is_leaf = [&](const auto& function) {
    return std::ranges::none_of(function.second,
                                [&](const std::string& name) { return callees.contains(name); });
  };
  while (!callees.empty()) {
    if (std::erase_if(callees, is_leaf) == 0)
      throw harness::Error("its function " + callees.begin()->first +
                           " leads to one that calls itself");
  }
}

TensorType kind_of(const onnx::TensorProto& proto) {
  return {data_type(proto.data_type()), {proto.dims().begin(), proto.dims().end()}};
}

}  // namespace

onnx::ModelProto read_model(const fs::path& file) {
  onnx::ModelProto model;
  parse(file, model, "model");
  if (!model.has_graph() || model.opset_import().empty()) {
    throw harness::Error("it has no graph or no opset, so it is empty, truncated or not a model");
  }
  if (model.functions_size() > 0) {
    refuse_recursion(model);
    try {
      onnx::inliner::InlineLocalFunctions(model);
    } catch (const std::exception& error) {
      throw harness::Error(std::string("its local functions can't be inlined: ") + error.what());
    }
  }
  return model;
}

void for_each_tensor(onnx::GraphProto& graph,
                     const std::function<void(onnx::TensorProto&, const std::string&)>& visit) {
  for (onnx::TensorProto& tensor : *graph.mutable_initializer()) visit(tensor, tensor.name());
  for (onnx::NodeProto& node : *graph.mutable_node()) {
    for (onnx::AttributeProto& attribute : *node.mutable_attribute()) {
      if (attribute.has_t()) visit(*attribute.mutable_t(), node.name());
      if (attribute.has_g()) for_each_tensor(*attribute.mutable_g(), visit);
    }
  }
}

void name_data_files_from_root(onnx::ModelProto& model, const fs::path& file) {
  for_each_tensor(*model.mutable_graph(), [&](onnx::TensorProto& tensor, const std::string&) {
    for (auto& entry : *tensor.mutable_external_data()) {
      if (entry.key() == "location")
        entry.set_value(locate(entry.value(), file).relative_path().string());
    }
  });
}

Tensor read_tensor(const fs::path& file) {
  onnx::TensorProto proto;
  parse(file, proto, "tensor");
  Room().take(external_bytes(proto), "it", "use a smaller one");
  Tensor tensor = to_tensor(proto, file);
  if (size_of(tensor.type) == 0) throw harness::Error("it isn't an ONNX tensor of numbers");
  return tensor;
}

std::size_t external_bytes(const onnx::TensorProto& proto) {
  return proto.data_location() == onnx::TensorProto::EXTERNAL ? kind_of(proto).bytes() : 0;
}

Tensor to_tensor(const onnx::TensorProto& proto, const fs::path& file) {
  const TensorType kind = kind_of(proto);
  if (size_of(kind.type) == 0) return Tensor(kind);
  if (proto.data_location() == onnx::TensorProto::EXTERNAL) return from_external(proto, kind, file);
  if (proto.has_raw_data()) {
    require_size(proto.raw_data().size(), kind.bytes(), "bytes");
    Tensor tensor(kind);
    std::ranges::copy(std::as_bytes(std::span(proto.raw_data())), tensor.data.begin());
    return tensor;
  }
  switch (kind.type) {
    case DataType::float32:
      return from_field(proto.float_data(), kind);
    case DataType::float64:
      return from_field(proto.double_data(), kind);
    case DataType::int64:
      return from_field(proto.int64_data(), kind);
    case DataType::uint32:
    case DataType::uint64:
      return from_field(proto.uint64_data(), kind);
    default:
      return from_field(proto.int32_data(), kind);
  }
}

}  // namespace onnx_gpu
