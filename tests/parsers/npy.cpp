// NumPy's .npy files.
#include "npy/npy.hpp"

#include <harness/plugin.hpp>

#include <algorithm>
#include <bit>
#include <optional>

#include "parser.hpp"

namespace parsers {
namespace {

using harness::npy::File;

struct Array {
  harness::npy::Type type;
  std::vector<std::int64_t> shape;
  std::string data;  // row-major, in native byte order
};

std::string text_of(const std::vector<std::byte>& bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

Array any_array(Choices& choices) {
  Array array{choices.among<harness::npy::Type>({{'b', 1}, {'u', 2}, {'f', 4}, {'i', 8}})};
  std::size_t bytes = array.type.size;
  for (std::size_t left = choices.below(5); left > 0; --left)
    bytes *= array.shape.emplace_back(choices.among({0, 1, 2, 2, 3, 3}));
  array.data = choices.bytes(bytes);
  return array;
}

std::string stored_data(const Array& array, bool is_fortran, bool is_swapped) {
  const std::size_t size = array.type.size;
  std::string stored = array.data;
  for (std::size_t i = 0; i < stored.size() / size; ++i) {
    std::size_t transposed = 0;
    for (std::size_t axis = array.shape.size(), left = i; axis-- > 0; left /= array.shape[axis])
      transposed = (transposed * array.shape[axis]) + (left % array.shape[axis]);
    std::string element = array.data.substr(i * size, size);
    if (is_swapped) std::ranges::reverse(element);
    stored.replace((is_fortran ? transposed : i) * size, size, element);
  }
  return stored;
}

std::string saved(const Array& array, Choices& choices) {
  const bool is_fortran = choices.one_in(2);
  const bool is_big = choices.one_in(2);
  std::string header = "{'shape': (";
  for (const std::int64_t extent : array.shape)
    header += std::to_string(extent) + choices.word({",", ", ", "L, "});
  header += std::string("), \"descr\": '") + (is_big ? '>' : '<') + array.type.kind +
            std::to_string(array.type.size) +
            "', 'fortran_order':" + (is_fortran ? "True" : "False") +
            choices.word({"}\n", ", }   \n"});
  const auto version = static_cast<char>(1 + choices.below(3));
  std::string file = "\x93NUMPY";
  file += {version, 0, static_cast<char>(header.size())};
  file.append(version == 1 ? 1 : 3, '\0');
  return file + header +
         stored_data(array, is_fortran, is_big != (std::endian::native == std::endian::big));
}

std::string sample(Choices& choices) { return saved(any_array(choices), choices); }

bool check(std::string_view bytes) {
  std::optional<File> file;
  try {
    file.emplace(scratch_file("array.npy", bytes));
  } catch (const harness::Error&) {
    return false;
  }
  const std::string whole = text_of(file->dense());
  auto size = static_cast<double>(file->type().size);
  for (const std::int64_t extent : file->shape())
    size = std::min(size * static_cast<double>(extent), 1e100);
  expect(static_cast<double>(whole.size()) == size, "its size agrees with its shape");
  expect(whole.size() < bytes.size(), "the file holds it");
  if (file->shape().empty()) return true;
  std::string joined;
  for (std::int64_t i = 0; i < std::min(file->shape()[0], std::ssize(bytes)); ++i)
    joined += text_of(file->slice(i));
  expect_same(joined, whole);
  return true;
}

void any_layout_gives_the_same_array(Choices& choices) {
  const Array array = any_array(choices);
  const File file(scratch_file("array.npy", saved(array, choices)));
  expect(file.type() == array.type && file.shape() == array.shape, "its type and shape are kept");
  expect_same(text_of(file.dense()), array.data);
}

void any_truncation_is_refused(Choices& choices) {
  const std::string whole = sample(choices);
  const std::size_t size = choices.among({whole.size() - 1, choices.below(whole.size())});
  expect(!check(whole.substr(0, size)), "it is refused");
}

const bool added = add({"npy",
                        sample,
                        check,
                        {{"any_layout_gives_the_same_array", any_layout_gives_the_same_array},
                         {"any_truncation_is_refused", any_truncation_is_refused}},
                        {}});

}  // namespace
}  // namespace parsers
