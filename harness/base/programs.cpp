#include "base/programs.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <utility>

#include "base/text.hpp"

namespace harness::base {
namespace {

namespace fs = std::filesystem;

bool is_runnable(const fs::path& file) {
  std::error_code unreadable;
  return fs::is_regular_file(file, unreadable) && ::access(file.c_str(), X_OK) == 0;
}

// `start` is as much of it as the kernel reads.
std::optional<std::string> fault_of_script(const std::string& start) {
  if (start.starts_with("\xef\xbb\xbf#!") || start.starts_with("\xff\xfe"))
    return "a byte order mark hides its #! line; save it as UTF-8 without one";
  if (!start.starts_with("#!"))
    return "it is neither a program nor a script with a #! line; add one, such as #!/bin/sh";
  const std::string line = start.substr(2, start.find('\n') - 2);
  if (line.ends_with('\r'))
    return "its #! line ends in a carriage return (CRLF); save it with Unix line ends";
  const auto words = split_words(line).value_or(std::vector<std::string>{});
  if (words.empty()) return std::nullopt;
  if (!is_runnable(words[0]))
    return fmt::format("its interpreter '{}' doesn't exist, or isn't executable", words[0]);
  const bool asks_env = words[0].ends_with("/env") && words.size() == 2;
  if (asks_env && !words[1].starts_with('-') && !find_program(words[1]))
    return fmt::format("its interpreter '{}' isn't on PATH", words[1]);
  return std::nullopt;
}

}  // namespace

std::optional<fs::path> find_program(const std::string& name, std::optional<std::string> folders) {
  if (name.find('/') != std::string::npos)
    return is_runnable(name) ? std::optional<fs::path>(name) : std::nullopt;
  if (const char* const inherited = std::getenv("PATH"); !folders)
    folders = inherited == nullptr ? "/bin:/usr/bin" : inherited;
  for (const std::string& folder : split(*folders, ':')) {
    if (fs::path file = fs::path(folder.empty() ? "." : folder) / name; is_runnable(file))
      return file;
  }
  return std::nullopt;
}

std::optional<std::string> why_cant_start(const std::string& name) {
  const auto file = find_program(name);
  if (std::error_code absent; !file) {
    if (!fs::exists(name, absent)) return std::nullopt;
    if (fs::is_directory(name, absent)) return "it is a folder";
    if (name.find('/') == std::string::npos)
      return fmt::format("it isn't on PATH; for the file in this folder, write ./{}", name);
    return "it isn't executable; `chmod +x` it";
  }
  std::string start(256, '\0');
  std::ifstream stream(*file, std::ios::binary);
  start.resize(stream.read(start.data(), std::ssize(start)).gcount());
  if (!stream.is_open() || start.starts_with("\177ELF")) return std::nullopt;
  return fault_of_script(start);
}

std::optional<std::vector<std::string>> split_words(std::string_view line, bool has_escapes) {
  std::vector<std::string> words;
  char quote = 0;
  bool in_word = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char c = line[at];
    if (quote == 0 && (c == ' ' || c == '\t' || c == '\n')) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    const bool escapes =
        has_escapes && c == '\\' && at + 1 < line.size() &&
        (quote == 0 || (quote == '"' && line.find_first_of(R"("\$`)", at + 1) == at + 1));
    if (escapes) {
      words.back() += line[++at];
    } else if (quote != 0 && c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else {
      words.back() += c;
    }
  }
  return quote == 0 ? std::optional(words) : std::nullopt;
}

}  // namespace harness::base
