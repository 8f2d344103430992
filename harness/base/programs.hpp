// Finding the program that a command names, and why it can't be started.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace harness::base {

// A name with a slash is a path. Any other is looked for in `folders`, which is a value of PATH,
// and by default this process's. Nothing unless it is an executable file.
std::optional<std::filesystem::path> find_program(const std::string& name,
                                                  std::optional<std::string> folders = {});

// What the system's own error hides: "No such file" is also what a script with a missing
// interpreter gets. Nothing if the file shows no such fault.
std::optional<std::string> why_cant_start(const std::string& name);

// Splits at blanks outside quotes, and expands nothing. With `has_escapes`, a backslash is read as
// a shell does. Nothing if a quote is never closed.
std::optional<std::vector<std::string>> split_words(std::string_view line, bool has_escapes = true);

}  // namespace harness::base
