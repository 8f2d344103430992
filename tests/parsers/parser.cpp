#include "parser.hpp"

#include <unistd.h>

#include <fstream>
#include <stdexcept>

namespace parsers {
namespace {

namespace fs = std::filesystem;

std::vector<Parser>& registry() {
  static std::vector<Parser> all;
  return all;
}

struct Folder {
  Folder() { fs::create_directories(path); }
  ~Folder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  fs::path path = fs::temp_directory_path() / ("harness-parsers-" + std::to_string(::getpid()));
};

}  // namespace

const std::vector<Parser>& all_parsers() { return registry(); }

bool add(Parser parser) {
  registry().push_back(std::move(parser));
  return true;
}

void expect(bool holds, const char* claim) {
  if (!holds) throw std::logic_error(std::string("it isn't true that ") + claim);
}

void expect_same(std::string_view found, std::string_view wanted) {
  if (found != wanted)
    throw std::logic_error("found\n" + escaped(found) + "\nin place of\n" + escaped(wanted));
}

std::string escaped(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= ' ' && byte <= '~' && c != '\\') {
      text += c;
    } else {
      text += {'\\', 'x', digits[byte / 16], digits[byte % 16]};
    }
  }
  return text;
}

fs::path scratch_file(const char* name, std::string_view bytes) {
  static const Folder folder;
  fs::path file = folder.path / name;
  fs::remove(file);  // ext4 flushes a file that is written over
  expect((std::ofstream(file, std::ios::binary) << bytes).flush().good(), "a file can be written");
  return file;
}

}  // namespace parsers
