#include "supervisor/pythons.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <system_error>

#include "base/paths.hpp"
#include "base/text.hpp"
#include "platform/child.hpp"

namespace harness::supervisor {
namespace {

namespace fs = std::filesystem;

// Any Python can parse this, so that an old one is told what it lacks. Installing or removing a
// package changes the time of its folder. Start-up code may print too, hence the marker.
constexpr std::string_view marker = "harness-probe\n";
constexpr const char* probe = R"(
import sys
sys.path[:] = [folder for folder in sys.path if folder]
if sys.version_info < (3, 10) or sys.implementation.name != "cpython":
    sys.exit("it is Python %s, and the harness needs CPython 3.10 or later" % sys.version.split()[0])
import ctypes, os
times = [os.stat(folder).st_mtime for folder in sys.path if folder.endswith("-packages")]
sys.stdout.buffer.write(os.fsencode("harness-probe\n%s\n%r\n" % (sys.executable, [sys.version, times])))
)";

bool is_program(const fs::path& file) {
  std::error_code unreadable;
  return fs::is_regular_file(file, unreadable) && ::access(file.c_str(), X_OK) == 0;
}

// Empty if there is none.
fs::path locate_python(const std::string& given, const fs::path& folder) {
  if (given.empty()) return {};
  const fs::path path = base::resolve_path(given, folder);
  std::vector<fs::path> candidates{path, path / "bin/python", path / "bin/python3"};
  if (given.find('/') == std::string::npos) {
    const char* const inherited = std::getenv("PATH");
    for (const auto& one : base::split(inherited == nullptr ? "/usr/bin:/bin" : inherited, ':'))
      candidates.push_back(fs::absolute(fs::path(one) / given));
  }
  const auto found = std::ranges::find_if(candidates, is_program);
  return found == candidates.end() ? fs::path() : *found;
}

}  // namespace

const suite::Python& Pythons::find(const std::string& given, const fs::path& folder) {
  const auto [entry, is_new] = given_.try_emplace({given, folder});
  if (!is_new) return entry->second;
  if (const fs::path program = locate_python(given, folder); !program.empty()) {
    entry->second = examine(program);
  } else {
    entry->second.problem =
        fmt::format("'{}' is neither a Python program nor its environment's folder", given);
  }
  return entry->second;
}

const suite::Python& Pythons::installed(bool checked) {
  if (!installed_) {
    const auto own = host::Installation::own();
    const auto overlay = own.overlay();
    const auto chosen = overlay ? overlay->python() : std::nullopt;
    const fs::path program =
        chosen ? *chosen : own.python().value_or(locate_python("python3", "/"));
    installed_ = {.program = program};
  }
  if (checked && !std::exchange(is_installed_checked_, true)) {
    *installed_ = installed_->program.empty() ? suite::Python{.problem = "there is no python3"}
                                              : examine(installed_->program);
    // A wheel names its Python through a script, which each worker needn't run again.
    if (installed_->problem.empty()) installed_->program = installed_->executable;
  }
  return *installed_;
}

suite::Python Pythons::examine(const fs::path& program) const {
  suite::Python python{.program = program};
  std::string cause;
  try {
    const auto [exit, text] = platform::run_captured({.command = {program, "-c", probe}},
                                                     /*with_errors=*/true, Seconds(120), guardian_);
    const std::size_t start = text.rfind(marker);
    const auto lines =
        base::split(start == std::string::npos ? "" : text.substr(start + marker.size()), '\n');
    if (exit && exit->is_clean() && lines.size() > 2) {
      python.executable = lines[0];
      python.stamp = lines[0] + lines[1];
      return python;
    }
    cause = base::split(base::trim(text), '\n').back();
    if (cause.empty() || !exit || exit->is_clean()) cause = "it doesn't answer as a Python does";
  } catch (const std::system_error& error) {
    cause = error.what();
  }
  python.problem = fmt::format("can't use {}: {}", program.string(), cause);
  return python;
}

}  // namespace harness::supervisor
