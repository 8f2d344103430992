// libFuzzer's entry points. It ignores arguments that start with two dashes, so those are ours:
// `--parser=NAME` chooses one, and `--seeds=FOLDER` writes its samples there first. Without a
// parser, the names are listed.
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <span>

#include "parser.hpp"

namespace {

const parsers::Parser* chosen = nullptr;

std::string_view option(std::span<char*> arguments, std::string_view start) {
  for (const std::string_view argument : arguments) {
    if (argument.starts_with(start)) return argument.substr(start.size());
  }
  return {};
}

void write_seeds(const std::filesystem::path& folder) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    parsers::Choices choices(seed);
    std::ofstream(folder / ("seed-" + std::to_string(seed)), std::ios::binary)
        << chosen->sample(choices);
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter)
extern "C" int LLVMFuzzerInitialize(int* count, char*** values) {
  const std::span arguments(*values, *count);
  for (const parsers::Parser& parser : parsers::all_parsers()) {
    if (parser.name == option(arguments, "--parser=")) chosen = &parser;
  }
  if (chosen == nullptr) {
    for (const parsers::Parser& parser : parsers::all_parsers()) std::cout << parser.name << '\n';
    std::exit(arguments.size() == 1 ? 0 : 2);
  }
  if (const auto folder = option(arguments, "--seeds="); !folder.empty()) write_seeds(folder);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen->check({reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
