#include "npy/npy.hpp"

#include <cstring>

#include "../scratch.hpp"

namespace harness::npy {
namespace {

using namespace std::string_literals;
using Npy = Scratch;
using Numbers = std::vector<std::uint16_t>;

std::string bytes_of(const std::string& descr, const std::string& rest, const std::string& data) {
  const std::string header = "{'descr': " + descr + ", " + rest + "}\n";
  return "\x93NUMPY\x02\0"s + static_cast<char>(header.size()) + "\0\0\0"s + header + data;
}

Numbers numbers_in(const std::vector<std::byte>& bytes) {
  Numbers numbers(bytes.size() / 2);
  std::memcpy(numbers.data(), bytes.data(), bytes.size());
  return numbers;
}

TEST_F(Npy, ReadsWhatItWrites) {
  const Numbers numbers{1, 2, 3, 400, 500, 600};
  npy::write(folder / "new/a.npy", {'u', 2}, {2, 3}, std::as_bytes(std::span(numbers)));
  const File file(folder / "new/a.npy");
  EXPECT_EQ(file.type(), (Type{'u', 2}));
  EXPECT_THAT(file.shape(), testing::ElementsAre(2, 3));
  EXPECT_EQ(numbers_in(file.dense()), numbers);
  EXPECT_EQ(numbers_in(file.slice(1)), (Numbers{400, 500, 600}));
  EXPECT_THAT([&] { return file.slice(2); }, fails_with("no item 2"));
  EXPECT_EQ(std::filesystem::file_size(folder / "new/a.npy") % 64, 12U);
}

TEST_F(Npy, UndoesFortranOrderAndByteOrder) {
  const File file(write("a.npy", bytes_of("'>u2'", "'fortran_order': True, 'shape': (2L, 3L)",
                                          "\0\1\0\4\0\2\0\5\0\3\1\0"s)));
  EXPECT_EQ(numbers_in(file.dense()), (Numbers{1, 2, 3, 4, 5, 256}));
  EXPECT_EQ(numbers_in(file.slice(1)), (Numbers{4, 5, 256}));
}

TEST_F(Npy, NamesWhatItRefuses) {
  const std::string pair = "'fortran_order': False, 'shape': (2,)";
  for (const auto& [bytes, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "a.npy: it is empty"},
           {"hello", "isn't an .npy file"},
           {"\x93NUMPY\x01\0\x50\0{"s, "truncated inside its header"},
           {bytes_of("'|O'", pair, ""), "object array"},
           {bytes_of("'<U3'", pair, ""), "array of text"},
           {bytes_of("'<c8'", pair, ""), "'<c8'"},
           {bytes_of("[('x', '<f4')]", pair, ""), "structured"},
           {bytes_of("'<f4'", "'shape': (2,)", ""), "header is damaged"},
           {bytes_of("'<f4'", "'fortran_order': False, 'shape': (4611686018427387904, 4)", ""),
            "shape is impossible"},
           {bytes_of("'<f4'", pair, "1234567"), "takes 8 bytes, and it holds 7"}}) {
    const std::filesystem::path file = write("a.npy", bytes);
    EXPECT_THAT([&] { return File(file); }, fails_with(cause));
  }
}

}  // namespace
}  // namespace harness::npy
