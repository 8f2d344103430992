#include <fmt/format.h>

#include <stdexcept>

#include "cli/commands.hpp"
#include "cli/workspace.hpp"

namespace harness::cli {
namespace {

namespace fs = std::filesystem;

// The name goes into C++, CMake and YAML as it is.
void check_name(const std::string& name) {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  if (name.empty() || letters.find(name.front()) == std::string_view::npos ||
      name.find_first_not_of(std::string(letters) + "0123456789-_") != std::string::npos) {
    throw std::invalid_argument(fmt::format(
        "'{}' can't name a plugin; start with a letter, and use only letters, digits, - and _",
        name));
  }
}

std::string replace_all(std::string text, std::string_view mark, const std::string& replacement) {
  for (std::size_t at = text.find(mark); at != std::string::npos;
       at = text.find(mark, at + replacement.size())) {
    text.replace(at, mark.size(), replacement);
  }
  return text;
}

struct NewOptions {
  std::string name;
  bool cuda = false;

  void add_to(Command& command) {
    command.option("NAME", "TEXT", name, "The plugin's name, and its new folder").required();
    command.flag("--cuda", cuda, "One that times a CUDA kernel");
  }
};

gate::ExitStatus new_plugin(const NewOptions& options) {
  const auto installation = host::Installation::own();
  const fs::path given = options.name;
  const fs::path folder = given.has_filename() ? given : given.parent_path();
  const std::string name = folder.filename();
  check_name(name);
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
    throw std::invalid_argument(
        fmt::format("'{}' exists already; choose another name", folder.string()));
  }

  const fs::path templates = installation.templates() / (options.cuda ? "cuda" : "");
  const std::string extension = options.cuda ? ".cu" : ".cpp";
  for (const auto& [source, target] :
       {std::pair<std::string, std::string>{"plugin" + extension + ".in", name + extension},
        {"CMakeLists.txt.in", "CMakeLists.txt"},
        {"suite.yaml.in", "suite.yaml"}}) {
    const std::string text = replace_all(base::read_file(templates / source), "@NAME@", name);
    base::prepare_to_write(folder / target);
    base::replace_file(folder / target, replace_all(text, "@PREFIX@", installation.prefix));
  }
  print(
      fmt::format("Wrote {0}, CMakeLists.txt and suite.yaml in {1}. From that folder:\n\n"
                  "  cmake -B build && cmake --build build\n"
                  "  {2} run suite.yaml",
                  name + extension, folder.string(), base::executable_path().string()));
  return gate::ExitStatus::fine;
}

}  // namespace

void add_new(Program& program) {
  program.add("new", new_plugin, "Write a new plugin, with its CMake file and a suite",
              {{"harness new mine", "Write mine.cpp, CMakeLists.txt and suite.yaml in mine/"},
               {"harness new mine --cuda", "The same with mine.cu, which times a kernel"}});
}

}  // namespace harness::cli
