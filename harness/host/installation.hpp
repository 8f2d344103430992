// Where the harness's own files are. A build folder has the layout of an installation.
#pragma once

#include <filesystem>
#include <optional>

#include "base/files.hpp"

namespace harness::host {

struct Installation {
  std::filesystem::path prefix;

  // The one that this executable, in bin/, belongs to.
  static Installation own() { return {base::executable_path().parent_path().parent_path()}; }

  [[nodiscard]] std::filesystem::path worker() const {
    return prefix / "lib/harness/harness-worker";
  }
  // The script with which a Python starts the worker inside itself.
  [[nodiscard]] std::filesystem::path python_worker() const {
    return prefix / "lib/harness/python/harness_worker.py";
  }
  [[nodiscard]] std::filesystem::path load_recorder() const {
    return prefix / "lib/harness/load-recorder.so";
  }
  [[nodiscard]] std::filesystem::path build_recorder() const {
    return prefix / "lib/harness/build-recorder.so";
  }
  [[nodiscard]] std::filesystem::path plugins() const { return prefix / "lib/harness/plugins"; }
  // The libraries that plugins load when a case needs them.
  [[nodiscard]] std::filesystem::path modules() const { return prefix / "lib/harness/modules"; }
  [[nodiscard]] std::filesystem::path suites() const { return prefix / "share/harness/suites"; }
  [[nodiscard]] std::filesystem::path templates() const {
    return prefix / "share/harness/template";
  }
  // Of the module that `harness setup` builds.
  [[nodiscard]] std::filesystem::path source() const { return prefix / "share/harness/source"; }

  // The conda environment with its libraries and compiler, or nothing if they are the system's.
  [[nodiscard]] std::optional<std::filesystem::path> environment() const;

  // The Python that its cases run in by default, if it names one.
  [[nodiscard]] std::optional<std::filesystem::path> python() const;

  // Where `harness setup` puts this user's files for it, whether or not it has. Nothing for a
  // user with no home folder.
  [[nodiscard]] std::optional<Installation> overlay() const;
};

}  // namespace harness::host
