#include "report/outputs.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <map>
#include <random>
#include <stdexcept>

#include "base/files.hpp"
#include "base/paths.hpp"

namespace harness::report {

namespace fs = std::filesystem;

fs::path default_file(const std::string& folder, const std::string& suite_name,
                      const std::string& extension) {
  std::string stem = suite_name.substr(0, 200);
  std::ranges::replace_if(
      stem, [](char c) { return c == '/' || static_cast<unsigned char>(c) < ' '; }, '-');
  return base::resolve_path(folder, fs::current_path()) / fmt::format("{}.{}", stem, extension);
}

bool keeps_every_report(const suite::Invocation& reporter) {
  return reporter.component->extension.find('/') != std::string::npos;
}

namespace {

// The name sorts by date, and its random end keeps machines and branches from ever choosing alike.
fs::path kept_file(const std::optional<fs::path>& given, const std::string& folder,
                   const std::string& suite_name, const fs::path& extension) {
  const std::string stem =
      fmt::format("{:%Y%m%d-%H%M%S}-{:.100}-{:08x}", fmt::gmtime(std::time(nullptr)), suite_name,
                  std::random_device()());
  return default_file(given.value_or(folder / extension.parent_path()), stem, extension.filename());
}

}  // namespace

std::vector<Output> plan_outputs(const std::vector<suite::Reporter>& reporters,
                                 const std::string& folder, const std::string& suite_name,
                                 const std::vector<fs::path>& inputs) {
  // A report sent to standard output by name has it to itself, so that it can be piped.
  const bool stdout_is_taken =
      std::ranges::count(reporters, fs::path("-"), &suite::Reporter::path) > 0;
  std::error_code unreadable;
  std::map<fs::path, std::string> taken{
      {fs::weakly_canonical(default_file(folder, suite_name, "journal"), unreadable),
       "the journal"}};
  for (const fs::path& input : inputs)
    taken[fs::weakly_canonical(fs::absolute(input), unreadable)] = "a file being read";
  std::vector<Output> outputs;
  for (const auto& [reporter, path, is_requested] : reporters) {
    Output& output = outputs.emplace_back(Output{.reporter = reporter});
    const std::string& extension = reporter.component->extension;
    if (path == "/dev/stderr") output.stream = STDERR_FILENO;  // a worker's own is a pipe
    if (path == "-" || path == "/dev/stderr") continue;
    if (!path && extension.empty()) {
      output.stream = stdout_is_taken ? STDERR_FILENO : STDOUT_FILENO;
      continue;
    }
    const fs::path file = keeps_every_report(reporter)
                              ? kept_file(path, folder, suite_name, extension)
                              : path.value_or(default_file(folder, suite_name, extension));
    base::prepare_to_write(file);
    output.file = file;
    if (fs::is_other(file)) continue;
    output.is_record = reporter.plugin->description.plugin.name == "json";
    const auto [other, is_free] =
        taken.emplace(fs::weakly_canonical(file), fmt::format("the {} report", reporter.use));
    if (!is_free) {
      throw std::invalid_argument(
          fmt::format("the {} report would overwrite '{}', which is {}; give it another path",
                      reporter.use, file.string(), other->second));
    }
  }
  return outputs;
}

}  // namespace harness::report
