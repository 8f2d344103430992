// Tensors in host memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace onnx_gpu {

using Shape = std::vector<std::int64_t>;

// With ONNX's numbers. Its other types may be held here too, and have no size.
enum class DataType : std::uint8_t {
  undefined = 0,
  float32 = 1,
  uint8 = 2,
  int8 = 3,
  uint16 = 4,
  int16 = 5,
  int32 = 6,
  int64 = 7,
  string = 8,
  boolean = 9,
  float16 = 10,
  float64 = 11,
  uint32 = 12,
  uint64 = 13,
  bfloat16 = 16,
};

DataType data_type(std::int64_t onnx_number);
std::string name_of(DataType type);  // NumPy's
std::size_t size_of(DataType type);
bool is_real(DataType type);
bool is_narrow(DataType type);  // an integer of 8 or 16 bits
bool is_signed(DataType type);  // of integers

// Throws harness::Error for a negative extent, or a count that no memory could hold.
std::int64_t element_count(std::span<const std::int64_t> shape);

// "[1, 3, ?, ?]".
std::string shape_text(const Shape& shape);

// "1.5 GiB".
std::string bytes_text(std::size_t bytes);

struct TensorType {
  DataType type = DataType::undefined;
  Shape shape;

  [[nodiscard]] std::int64_t count() const { return element_count(shape); }
  [[nodiscard]] std::size_t bytes() const { return count() * size_of(type); }
  [[nodiscard]] std::int64_t rank() const { return std::ssize(shape); }
};

// Dense and row-major.
struct Tensor : TensorType {
  Tensor() = default;
  // Full of zeros.
  explicit Tensor(const TensorType& kind) : TensorType(kind), data(bytes()) {}

  static Tensor of(const std::vector<float>& values);
  static Tensor of(const std::vector<std::int64_t>& values);

  // These convert as Cast does.
  [[nodiscard]] double real(std::int64_t index) const;
  [[nodiscard]] std::int64_t integer(std::int64_t index) const;
  void set(std::int64_t index, double value);
  void set(std::int64_t index, std::int64_t value);
  [[nodiscard]] Tensor cast(DataType to) const;

  // Copies an element of a tensor of the same type.
  void set(std::int64_t index, const Tensor& source, std::int64_t from);

  [[nodiscard]] std::vector<std::int64_t> integers() const;
  [[nodiscard]] std::vector<float> floats() const;

  std::vector<std::byte> data;
};

}  // namespace onnx_gpu
