#include "model/tensor_file.hpp"

#include <fmt/format.h>
#include <harness/plugin.hpp>

#include <algorithm>
#include <array>
#include <fstream>

#include "model/context.hpp"
#include "model/protobuf.hpp"
#include "model/room.hpp"
#include "npy/npy.hpp"

namespace onnx_gpu {
namespace {

namespace fs = std::filesystem;

constexpr std::array numpy_types{DataType::float32, DataType::float64, DataType::float16,
                                 DataType::int8,    DataType::int16,   DataType::int32,
                                 DataType::int64,   DataType::uint8,   DataType::uint16,
                                 DataType::uint32,  DataType::uint64,  DataType::boolean};

harness::npy::Type numpy_type(DataType type) { return {name_of(type).front(), size_of(type)}; }

bool is_npy(const fs::path& file) {
  std::string start(6, '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  return start == "\x93NUMPY" || file.extension() == ".npy" || file.extension() == ".npz";
}

Tensor load_npy(const fs::path& file) {
  const harness::npy::File array(file);
  const auto* const type = std::ranges::find(numpy_types, array.type(), numpy_type);
  if (type == numpy_types.end())
    throw harness::Error(file.string() + " has a type that ONNX lacks");
  Tensor tensor;
  tensor.type = *type;
  tensor.shape = array.shape();
  in_context("can't read " + file.string(),
             [&] { Room().take(tensor.bytes(), "its array", "use a smaller one"); });
  tensor.data = array.dense();
  return tensor;
}

}  // namespace

Tensor load_tensor(const fs::path& file) {
  if (is_npy(file)) return load_npy(file);
  return in_context("can't read " + file.string() + " as .npy or .pb",
                    [&] { return read_tensor(file); });
}

void save_tensors(const fs::path& folder, const std::vector<Tensor>& tensors) {
  std::error_code failed;
  fs::create_directories(folder, failed);
  if (failed) throw harness::Error("can't create " + folder.string() + ": " + failed.message());
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    const fs::path file = folder / fmt::format("{}.npy", i);
    if (size_of(tensors[i].type) == 0) {
      throw harness::Error("can't write " + file.string() +
                           ": that output isn't a tensor of numbers");
    }
    const Tensor tensor = tensors[i].cast(tensors[i].type == DataType::bfloat16 ? DataType::float32
                                                                                : tensors[i].type);
    harness::npy::write(file, numpy_type(tensor.type), tensor.shape, tensor.data);
  }
}

}  // namespace onnx_gpu
