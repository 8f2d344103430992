// NumPy's .npy files of plain numbers, as numpy.lib.format defines them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <vector>

namespace harness::npy {

struct Type {
  char kind;  // 'f', 'i', 'u' or 'b'
  std::size_t size;

  bool operator==(const Type&) const = default;
};

// A memory-mapped array of any format version, byte order and layout. Copies share the mapping.
class File {
 public:
  // Throws harness::Error, which names the file and the cause. Arrays of objects, records, text,
  // dates and complex numbers are refused, and so is a file that ends before its array does.
  explicit File(const std::filesystem::path& file);

  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] const std::vector<std::int64_t>& shape() const { return shape_; }

  // The whole array: row-major, in native byte order.
  [[nodiscard]] std::vector<std::byte> dense() const;

  // The same for array[index]. Only the pages that hold it are read.
  [[nodiscard]] std::vector<std::byte> slice(std::int64_t index) const;

 private:
  [[nodiscard]] std::vector<std::byte> gather(std::size_t first_axis, std::size_t offset) const;

  std::shared_ptr<const std::byte> mapping_;
  const std::byte* data_ = nullptr;
  Type type_{};
  std::vector<std::int64_t> shape_;
  std::vector<std::size_t> strides_;  // in bytes
  bool is_swapped_ = false;
  bool is_fortran_ = false;
};

// `data` is row-major, in native byte order. The file appears whole, or not at all.
void write(const std::filesystem::path& file, Type type, const std::vector<std::int64_t>& shape,
           std::span<const std::byte> data);

}  // namespace harness::npy
