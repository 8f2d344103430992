#include "npy/npy.hpp"

#include <fcntl.h>
#include <harness/plugin.hpp>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.hpp"

namespace harness::npy {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view magic = "\x93NUMPY";
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';
constexpr std::size_t longest_header = 1U << 20U;
constexpr std::size_t most_axes = 64;  // as in NumPy

struct Mapping {
  std::shared_ptr<const std::byte> start;
  std::string_view bytes;
};

Mapping map(const fs::path& file) {
  struct Descriptor {
    int number;
    ~Descriptor() {
      if (number >= 0) ::close(number);
    }
  } const descriptor{::open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
  struct stat status{};
  if (descriptor.number < 0 || ::fstat(descriptor.number, &status) != 0)
    throw Error(std::strerror(errno));
  if (!S_ISREG(status.st_mode)) throw Error("it isn't a regular file");
  const auto size = static_cast<std::size_t>(status.st_size);
  if (size == 0) throw Error("it is empty");
  void* const start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor.number, 0);
  if (start == MAP_FAILED) throw Error(std::strerror(errno));
  return {{static_cast<const std::byte*>(start), [=](const std::byte*) { ::munmap(start, size); }},
          {static_cast<const char*>(start), size}};
}

// The header's text. What follows it is the data.
std::string_view header_of(std::string_view bytes) {
  if (bytes.starts_with("PK")) throw Error("it is an .npz archive; save one array with numpy.save");
  if (!bytes.starts_with(magic)) throw Error("it isn't an .npy file");
  const auto take = [&](std::size_t count) {
    if (bytes.size() < count) throw Error("it is truncated inside its header");
    const std::string_view taken = bytes.substr(0, count);
    bytes.remove_prefix(count);
    return taken;
  };
  const auto version = static_cast<unsigned char>(take(magic.size() + 2)[magic.size()]);
  if (version < 1 || version > 3)
    throw Error("it has the unknown format version " + std::to_string(version));
  std::size_t length = 0;
  unsigned shift = 0;
  for (const char byte : take(version == 1 ? 2 : 4))
    length |= std::size_t{static_cast<unsigned char>(byte)} << std::exchange(shift, shift + 8);
  if (length > longest_header)
    throw Error("its header declares " + std::to_string(length) + " bytes, and may have 1 MiB");
  return take(length);
}

// Reads the Python dict literal that a header is.
class Literal {
 public:
  explicit Literal(std::string_view text) : rest_(text) {}

  bool accept(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail();
  }

  std::string_view text() {
    const bool is_single = accept("'");
    if (!is_single) expect("\"");
    const std::size_t end = rest_.find(is_single ? '\'' : '"');
    if (end == std::string_view::npos) fail();
    return std::exchange(rest_, rest_.substr(end + 1)).substr(0, end);
  }

  bool flag() {
    if (accept("True")) return true;
    expect("False");
    return false;
  }

  std::vector<std::int64_t> sizes() {
    std::vector<std::int64_t> all;
    expect("(");
    while (!accept(")")) {
      if (all.size() == most_axes)
        throw Error("its shape has more than " + std::to_string(most_axes) + " axes");
      const char* const first = rest_.data();
      const auto [end, error] = std::from_chars(first, first + rest_.size(), all.emplace_back());
      if (error != std::errc() || all.back() < 0) fail();
      rest_.remove_prefix(static_cast<std::size_t>(end - first));
      accept("L");  // Python 2's long integers
      accept(",");
    }
    return all;
  }

  [[noreturn]] static void fail() { throw Error("its header is damaged"); }

 private:
  std::string_view rest_;
};

struct Header {
  std::string_view descr;
  std::optional<bool> is_fortran;
  std::optional<std::vector<std::int64_t>> shape;
};

Header parse(std::string_view text) {
  Header header;
  Literal literal(text);
  literal.expect("{");
  while (!literal.accept("}")) {
    const std::string_view key = literal.text();
    literal.expect(":");
    if (key == "descr") {
      if (literal.accept("[")) throw Error("it is a structured array; save one of plain numbers");
      header.descr = literal.text();
    } else if (key == "fortran_order") {
      header.is_fortran = literal.flag();
    } else if (key == "shape") {
      header.shape = literal.sizes();
    } else {
      Literal::fail();
    }
    literal.accept(",");
  }
  return header;
}

Type type_of(std::string_view descr) {
  const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  if (code.starts_with('O')) {
    throw Error("it is an object array, which only unpickling could read; save one of numbers");
  }
  if (code.find_first_of("SUa") == 0) throw Error("it is an array of text; save one of numbers");
  for (const std::string_view known :
       {"b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"}) {
    if (code == known) return {code[0], static_cast<std::size_t>(code[1] - '0')};
  }
  throw Error("its type is '" + std::string(descr) + "', but must be bool, integer or float");
}

std::size_t bytes_in(Type type, std::span<const std::int64_t> shape) {
  std::size_t bytes = type.size;
  for (const std::int64_t size : shape) {
    if (size < 0 || __builtin_mul_overflow(bytes, static_cast<std::size_t>(size), &bytes))
      throw Error("its shape is impossible");
  }
  return bytes;
}

std::string header_for(Type type, const std::vector<std::int64_t>& shape) {
  std::string text = "{'descr': '";
  text += {type.size == 1 ? '|' : native_order, type.kind};
  text += std::to_string(type.size) + "', 'fortran_order': False, 'shape': (";
  for (const std::int64_t size : shape) text += std::to_string(size) + ", ";
  text += "), }";
  constexpr std::size_t before = magic.size() + 4;
  constexpr std::size_t alignment = 64;
  text.append(alignment - 1 - ((before + text.size()) % alignment), ' ');
  text += '\n';
  std::string start(magic);
  start += {1, 0, static_cast<char>(text.size() % 256), static_cast<char>(text.size() / 256)};
  return start + text;
}

}  // namespace

File::File(const fs::path& file) try {
  Mapping mapping = map(file);
  const std::string_view text = header_of(mapping.bytes);
  Header header = parse(text);
  if (header.descr.empty() || !header.is_fortran || !header.shape) Literal::fail();
  type_ = type_of(header.descr);
  shape_ = std::move(*header.shape);
  is_fortran_ = *header.is_fortran;
  is_swapped_ = type_.size > 1 && header.descr[0] == (native_order == '<' ? '>' : '<');

  const auto offset = static_cast<std::size_t>(text.data() - mapping.bytes.data()) + text.size();
  const std::size_t needed = bytes_in(type_, shape_);
  if (const std::size_t held = mapping.bytes.size() - offset; held < needed) {
    throw Error("it is truncated: its array takes " + std::to_string(needed) +
                " bytes, and it holds " + std::to_string(held));
  }
  mapping_ = std::move(mapping.start);
  data_ = mapping_.get() + offset;

  strides_.resize(shape_.size());
  std::size_t stride = type_.size;
  for (std::size_t i = 0; i < shape_.size(); ++i) {
    const std::size_t axis = is_fortran_ ? i : shape_.size() - 1 - i;
    strides_[axis] = std::exchange(stride, stride * static_cast<std::size_t>(shape_[axis]));
  }
} catch (const Error& error) {
  throw Error("can't read " + file.string() + ": " + error.what());
}

std::vector<std::byte> File::dense() const { return gather(0, 0); }

std::vector<std::byte> File::slice(std::int64_t index) const {
  if (shape_.empty() || index < 0 || index >= shape_[0])
    throw Error("the array has no item " + std::to_string(index));
  return gather(1, static_cast<std::size_t>(index) * strides_[0]);
}

std::vector<std::byte> File::gather(std::size_t first_axis, std::size_t offset) const {
  const std::size_t bytes = bytes_in(type_, std::span(shape_).subspan(first_axis));
  std::vector<std::byte> all;
  if (is_fortran_) {
    all.resize(bytes);
    std::vector<std::int64_t> at(shape_.size());
    for (std::size_t done = 0; done < bytes; done += type_.size) {
      std::memcpy(&all[done], data_ + offset, type_.size);
      for (std::size_t axis = shape_.size(); axis-- > first_axis;) {
        offset += strides_[axis];
        if (++at[axis] < shape_[axis]) break;
        offset -= strides_[axis] * static_cast<std::size_t>(std::exchange(at[axis], 0));
      }
    }
  } else {
    all.assign(data_ + offset, data_ + offset + bytes);
  }
  if (is_swapped_) {
    for (std::size_t done = 0; done < bytes; done += type_.size)
      std::ranges::reverse(std::span(all).subspan(done, type_.size));
  }
  return all;
}

void write(const fs::path& file, Type type, const std::vector<std::int64_t>& shape,
           std::span<const std::byte> data) {
  try {
    if (bytes_in(type, shape) != data.size()) throw Error("the data doesn't fill its shape");
    base::make_whole(file, [&](const fs::path& draft) {
      std::ofstream out(draft, std::ios::binary);
      out << header_for(type, shape);
      out.write(reinterpret_cast<const char*>(data.data()),
                static_cast<std::streamsize>(data.size()));
      out.close();
      if (!out) throw Error(std::strerror(errno));
    });
  } catch (const std::runtime_error& error) {
    const auto* const system = dynamic_cast<const std::system_error*>(&error);
    throw Error("can't write " + file.string() + ": " +
                (system != nullptr ? system->code().message() : error.what()));
  }
}

}  // namespace harness::npy
