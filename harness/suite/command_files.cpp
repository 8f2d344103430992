#include "suite/command_files.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/paths.hpp"
#include "base/programs.hpp"

namespace harness::suite {
namespace {

namespace fs = std::filesystem;

// The text may be a line for a shell, and so may each of its words, as after `sh -c`.
void add_words(const std::string& text, std::vector<std::string>& words, int depth = 0) {
  words.push_back(text);
  std::string spaced;
  for (const char c : text) {
    const bool is_operator = std::string_view(";|&()<>").find(c) != std::string_view::npos;
    spaced += is_operator ? std::string{' ', c, ' '} : std::string(1, c);
  }
  const auto parts = base::split_words(spaced).value_or(std::vector<std::string>{});
  if (depth == 3 || parts == std::vector{text}) return;
  for (const std::string& part : parts) add_words(part, words, depth + 1);
}

// With a leading $NAME or ${NAME} replaced.
std::string with_variable(const std::string& word, const Case& spec) {
  if (!word.starts_with('$')) return word;
  const std::size_t end = std::min(word.find('/'), word.size());
  std::string name = word.substr(1, end - 1);
  std::erase_if(name, [](char c) { return c == '{' || c == '}'; });
  const char* const text =
      spec.env.contains(name) ? spec.env.at(name).c_str() : std::getenv(name.c_str());
  return text == nullptr ? word : text + word.substr(end);
}

bool is_script(const fs::path& file) {
  constexpr auto extensions = std::to_array<std::string_view>(
      {".py", ".sh", ".bash", ".js", ".mjs", ".ts", ".rb", ".pl", ".lua", ".jl", ".R", ".jar"});
  return std::ranges::count(extensions, file.extension().string()) > 0;
}

}  // namespace

std::set<fs::path> command_files(const Case& spec, const fs::path& folder) {
  std::vector<fs::path> folders{folder};  // the command may run in one that a parameter names
  folders.insert(folders.end(), spec.benchmark.inputs.begin(), spec.benchmark.inputs.end());
  const auto path = spec.env.contains("PATH") ? std::optional(spec.env.at("PATH")) : std::nullopt;
  std::set<fs::path> files;
  std::vector<std::string> words{""};
  for (const std::string& text : spec.benchmark.commands) add_words(text, words);
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string word = with_variable(words[i], spec);
    if (word.empty() || words[i - 1] == "-o" || words[i - 1] == ">") continue;
    for (std::size_t known = words[i - 1] == "cd" && folders.size() < 64 ? folders.size() : 0;
         known > 0; --known)
      folders.push_back(base::resolve_path(word, folders[known - 1]));
    const bool is_path = word.find('/') != std::string::npos;
    if (const auto program = is_path ? std::nullopt : base::find_program(word, path))
      files.insert(*program);
    for (const fs::path& start : folders) {
      const fs::path file = base::resolve_path(word, start);
      std::error_code absent;
      if (is_script(file) ? is_regular_file(file, absent) : is_path && base::find_program(file))
        files.insert(file);
    }
  }
  return files;
}

}  // namespace harness::suite
