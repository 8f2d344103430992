#include "cli/setup.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <thread>

#include "base/log.hpp"
#include "cli/commands.hpp"
#include "cli/workspace.hpp"
#include "platform/signals.hpp"
#include "platform/usage.hpp"

namespace harness::cli {
namespace {

namespace fs = std::filesystem;
using host::Installation;

// A LibTorch source takes 2 GB to compile.
constexpr unsigned max_jobs = 8;

fs::path origin_note(const Installation& overlay) { return overlay.prefix / "origin.txt"; }

std::string inherited_path() {
  const char* const path = std::getenv("PATH");
  return path == nullptr ? "/usr/bin:/bin" : path;
}

// A folder that is empty at first and gone at last.
class Scratch {
 public:
  explicit Scratch(fs::path folder) : folder_(std::move(folder)) { fs::remove_all(folder_); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }

  [[nodiscard]] fs::path operator/(const char* name) const { return folder_ / name; }

 private:
  fs::path folder_;
};

// With its output on standard error.
bool succeeds(base::Launch launch, const platform::Guardian& guardian) {
  launch.descriptors = {{STDOUT_FILENO, STDERR_FILENO}, {STDERR_FILENO, STDERR_FILENO}};
  std::optional<platform::Child> child;
  try {
    child.emplace(launch, guardian);
  } catch (const std::system_error& error) {
    throw std::runtime_error(fmt::format(
        "{}; setup needs CMake and a C++20 compiler. A Python model needs neither: give its run "
        "--python PATH",
        error.what()));
  }
  while (!child->has_exited()) {
    if (platform::take_interrupt()) throw supervisor::Interrupted();
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  return child->end().is_clean();
}

void build(const Workspace& workspace, const fs::path& python, const fs::path& folder,
           const Installation& into) {
  const auto environment = workspace.installation.environment();
  const std::string cmake = environment ? *environment / "bin/cmake" : "cmake";
  base::Launch step{
      .command = {cmake, "-S", workspace.installation.source(), "-B", folder,
                  "-DHARNESS_PYTHON=" + python.string(),
                  "-Dharness_DIR=" + (workspace.installation.prefix / "lib/cmake/harness").string(),
                  "-DCMAKE_INSTALL_PREFIX=" + into.prefix.string(), "-DCMAKE_BUILD_TYPE=Release",
                  "-DCMAKE_CXX_FLAGS_RELEASE=-O2 -DNDEBUG"},
      .env = {{"DESTDIR", ""}}};
  if (environment) {
    step.command.insert(step.command.end(), {"-GNinja", "-DCMAKE_CXX_COMPILER=c++"});
    step.env["PATH"] = fmt::format("{}/bin:{}", environment->string(), inherited_path());
    // An active environment's flags would put its libraries ahead of the chosen PyTorch.
    for (const char* flags : {"CFLAGS", "CXXFLAGS", "LDFLAGS"}) step.env[flags] = "";
  }
  if (!succeeds(step, workspace.workers.guardian))
    throw std::runtime_error("can't build for " + python.string() + "; CMake says why above");

  step.command = {cmake, "--build", folder, "--target", "install"};
  if (std::getenv("CMAKE_BUILD_PARALLEL_LEVEL") == nullptr) {
    step.env["CMAKE_BUILD_PARALLEL_LEVEL"] =
        std::to_string(std::min<unsigned>(platform::usable_cpus(), max_jobs));
  }
  if (!succeeds(step, workspace.workers.guardian))
    throw std::runtime_error("the build for " + python.string() + " failed, as shown above");
}

struct SetupOptions {
  std::optional<std::string> python;
  bool reset = false;

  void add_to(Command& command) {
    command.option("--python", "FILE", python, "A Python, or its environment's folder");
    command.flag("--reset", reset, "Remove what an earlier setup built");
  }
};

gate::ExitStatus setup(const SetupOptions& options) {
  if (options.reset == options.python.has_value())
    throw std::invalid_argument("setup needs either --python PATH or --reset");
  Workspace workspace;
  const auto overlay = workspace.installation.overlay();
  if (!overlay) throw std::runtime_error("there is no folder to build in; set XDG_DATA_HOME");
  fs::path python;
  if (options.python) {
    const suite::Python& found = workspace.catalog.find_python(*options.python, fs::current_path());
    if (!found.problem.empty()) throw std::invalid_argument("--python: " + found.problem);
    python = found.program;
  }

  const fs::path home = overlay->prefix.parent_path();
  fs::create_directories(home);
  const base::Descriptor lock = base::open_file(home / "lock", O_RDWR | O_CREAT);
  if (!base::try_lock(lock)) throw std::runtime_error("another `harness setup` is running");

  if (options.reset) {
    fs::remove_all(overlay->prefix);
    print("This harness now uses the Python and the LibTorch that it was installed with.");
    return gate::ExitStatus::fine;
  }

  base::log(base::Level::info,
            fmt::format("building for {}, which takes a few minutes", python.string()));
  const Scratch scratch(home / "scratch");
  const Installation built{scratch / "overlay"};
  build(workspace, python, scratch / "build", built);
  base::replace_file(origin_note(built), base::file_stamp(workspace.installation.worker()));
  fs::remove_all(overlay->prefix);
  fs::rename(built.prefix, overlay->prefix);
  print(fmt::format("This harness now uses {} and its PyTorch. `harness setup --reset` undoes it.",
                    python.string()));
  return gate::ExitStatus::fine;
}

}  // namespace

bool is_current(const Installation& overlay, const Installation& installation) {
  return base::read_file_or_empty(origin_note(overlay)) == base::file_stamp(installation.worker());
}

void add_setup(Program& program) {
  program.add("setup", setup,
              "Make a Python the default, and build the LibTorch module for its PyTorch",
              {{"harness setup --python ~/venv/bin/python", "Use that environment, and its GPU"},
               {"harness setup --reset", "Go back to the installed ones"}});
}

}  // namespace harness::cli
