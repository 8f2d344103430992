// What the property tests and the fuzzer know of each parser.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "choices.hpp"

namespace parsers {

struct Property {
  std::string name;
  void (*check)(Choices&);
};

struct Parser {
  std::string name;
  // An input that is usually valid.
  std::string (*sample)(Choices&);
  // Takes any bytes, and says whether they were accepted. It catches only the exception that the
  // parser documents, and calls `expect` on what was accepted.
  bool (*check)(std::string_view);
  std::vector<Property> properties;
  std::vector<std::string> once_mishandled;  // and now refused
};

const std::vector<Parser>& all_parsers();
bool add(Parser parser);

// These throw std::logic_error.
void expect(bool holds, const char* claim);
void expect_same(std::string_view found, std::string_view wanted);

// With \xNN for each byte that isn't printable ASCII.
std::string escaped(std::string_view bytes);

// Writes a file in a folder that goes when the process ends.
std::filesystem::path scratch_file(const char* name, std::string_view bytes);

}  // namespace parsers
