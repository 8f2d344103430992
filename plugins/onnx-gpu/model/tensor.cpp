#include "model/tensor.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <harness/plugin.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

namespace onnx_gpu {
namespace {

__extension__ using Half = _Float16;

class BrainFloat {
 public:
  BrainFloat() = default;
  explicit BrainFloat(float value) {
    const auto wide = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t to_even = 0x7FFFU + ((wide >> 16U) & 1U);
    bits_ = static_cast<std::uint16_t>(std::isnan(value) ? 0x7FC0U : (wide + to_even) >> 16U);
  }
  explicit operator float() const { return std::bit_cast<float>(std::uint32_t{bits_} << 16U); }

 private:
  std::uint16_t bits_ = 0;
};

template <class T>
constexpr bool is_short_real = std::is_same_v<T, Half> || std::is_same_v<T, BrainFloat>;

// Calls `use` with a zero of the C++ type that holds an element.
template <class Use>
auto with_type(DataType type, Use use) {
  switch (type) {
    case DataType::float32:
      return use(float{});
    case DataType::float64:
      return use(double{});
    case DataType::float16:
      return use(Half{});
    case DataType::bfloat16:
      return use(BrainFloat{});
    case DataType::boolean:
    case DataType::uint8:
      return use(std::uint8_t{});
    case DataType::int8:
      return use(std::int8_t{});
    case DataType::uint16:
      return use(std::uint16_t{});
    case DataType::int16:
      return use(std::int16_t{});
    case DataType::uint32:
      return use(std::uint32_t{});
    case DataType::int32:
      return use(std::int32_t{});
    case DataType::uint64:
      return use(std::uint64_t{});
    case DataType::int64:
      return use(std::int64_t{});
    default:
      throw harness::Error("elements of type " + name_of(type) + " can't be read");
  }
}

template <class To, class From>
To convert(From value) {
  if constexpr (is_short_real<From>) {
    return convert<To>(static_cast<float>(value));
  } else if constexpr (is_short_real<To>) {
    return To(static_cast<float>(value));
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    // C++ leaves it undefined out of range.
    constexpr double limit = 0x1.fffffffffffffp62;
    const double held = std::isnan(value) ? 0 : std::clamp<double>(value, -limit, limit);
    return static_cast<To>(static_cast<std::int64_t>(held));
  } else {
    return static_cast<To>(value);
  }
}

template <class To>
To element(const Tensor& tensor, std::int64_t index) {
  return with_type(tensor.type, [&](auto held) {
    std::memcpy(static_cast<void*>(&held), &tensor.data[index * sizeof held], sizeof held);
    return convert<To>(held);
  });
}

template <class From>
void set_element(Tensor& tensor, std::int64_t index, From value) {
  if (tensor.type == DataType::boolean) value = value != 0 ? 1 : 0;
  with_type(tensor.type, [&]<class Held>(Held) {
    const Held held = convert<Held>(value);
    std::memcpy(&tensor.data[index * sizeof held], &held, sizeof held);
  });
}

template <class T>
Tensor list_of(DataType type, const std::vector<T>& values) {
  Tensor tensor({type, {std::ssize(values)}});
  std::ranges::copy(std::as_bytes(std::span(values)), tensor.data.begin());
  return tensor;
}

template <class T>
std::vector<T> elements(const Tensor& tensor, DataType type) {
  if (tensor.type != type) return elements<T>(tensor.cast(type), type);
  std::vector<T> values(tensor.count());
  std::ranges::copy(tensor.data, std::as_writable_bytes(std::span(values)).begin());
  return values;
}

struct TypeFacts {
  const char* name;
  std::size_t size;
};

// By ONNX's number.
constexpr auto types = std::to_array<TypeFacts>({{"non-tensor", 0},
                                                 {"float32", 4},
                                                 {"uint8", 1},
                                                 {"int8", 1},
                                                 {"uint16", 2},
                                                 {"int16", 2},
                                                 {"int32", 4},
                                                 {"int64", 8},
                                                 {"string", 0},
                                                 {"bool", 1},
                                                 {"float16", 2},
                                                 {"float64", 8},
                                                 {"uint32", 4},
                                                 {"uint64", 8},
                                                 {"complex64", 0},
                                                 {"complex128", 0},
                                                 {"bfloat16", 2}});

}  // namespace

DataType data_type(std::int64_t onnx_number) {
  return onnx_number < 0 || onnx_number > 255 ? DataType::undefined
                                              : static_cast<DataType>(onnx_number);
}

std::string name_of(DataType type) {
  const auto number = static_cast<std::size_t>(type);
  return number < types.size() ? types[number].name : fmt::format("ONNX type {}", number);
}

std::size_t size_of(DataType type) {
  const auto number = static_cast<std::size_t>(type);
  return number < types.size() ? types[number].size : 0;
}

bool is_real(DataType type) {
  return type == DataType::float32 || type == DataType::float64 || type == DataType::float16 ||
         type == DataType::bfloat16;
}

bool is_narrow(DataType type) { return type >= DataType::uint8 && type <= DataType::int16; }

bool is_signed(DataType type) {
  return type == DataType::int8 || (type >= DataType::int16 && type <= DataType::int64);
}

std::int64_t element_count(std::span<const std::int64_t> shape) {
  constexpr std::int64_t most = std::int64_t{1} << 48U;
  constexpr std::size_t most_axes = 64;  // as in NumPy
  if (shape.size() > most_axes) {
    throw harness::Error(
        fmt::format("a shape has {} axes, and the limit is {}", shape.size(), most_axes));
  }
  std::int64_t bound = 1;  // leaves out zeros, so that every stride is in range too
  std::int64_t count = 1;
  for (const std::int64_t extent : shape) {
    if (extent < 0) throw harness::Error(fmt::format("the shape {} has a negative extent", shape));
    if (extent > most / bound)
      throw harness::Error(fmt::format("the shape {} is too large", shape));
    bound *= std::max<std::int64_t>(extent, 1);
    count *= extent;
  }
  return count;
}

std::string shape_text(const Shape& shape) {
  std::vector<std::string> extents;
  extents.reserve(shape.size());
  for (const std::int64_t extent : shape)
    extents.push_back(extent < 0 ? "?" : std::to_string(extent));
  return fmt::format("[{}]", fmt::join(extents, ", "));
}

std::string bytes_text(std::size_t bytes) {
  const double mebibytes = static_cast<double>(bytes) / (1U << 20U);
  return mebibytes < 1024 ? fmt::format("{:.4g} MiB", mebibytes)
                          : fmt::format("{:.4g} GiB", mebibytes / 1024);
}

Tensor Tensor::of(const std::vector<float>& values) { return list_of(DataType::float32, values); }
Tensor Tensor::of(const std::vector<std::int64_t>& values) {
  return list_of(DataType::int64, values);
}

double Tensor::real(std::int64_t index) const { return element<double>(*this, index); }
std::int64_t Tensor::integer(std::int64_t index) const {
  return element<std::int64_t>(*this, index);
}
void Tensor::set(std::int64_t index, double value) { set_element(*this, index, value); }
void Tensor::set(std::int64_t index, std::int64_t value) { set_element(*this, index, value); }

void Tensor::set(std::int64_t index, const Tensor& source, std::int64_t from) {
  const std::size_t size = size_of(type);
  std::memcpy(&data[index * size], &source.data[from * size], size);
}

Tensor Tensor::cast(DataType to) const {
  if (to == type) return *this;
  Tensor result({to, shape});
  const bool from_real = is_real(type);
  for (std::int64_t i = 0, end = count(); i < end; ++i) {
    from_real ? result.set(i, real(i)) : result.set(i, integer(i));
  }
  return result;
}

std::vector<std::int64_t> Tensor::integers() const {
  return elements<std::int64_t>(*this, DataType::int64);
}
std::vector<float> Tensor::floats() const { return elements<float>(*this, DataType::float32); }

}  // namespace onnx_gpu
