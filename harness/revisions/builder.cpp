#include "revisions/builder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <set>
#include <stdexcept>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/log.hpp"
#include "base/paths.hpp"
#include "platform/signals.hpp"
#include "supervisor/secrets.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): macOS doesn't declare it

namespace harness::revisions {
namespace {

namespace fs = std::filesystem;

fs::path builds_folder() {
  const fs::path folder = base::cache_folder("builds");
  std::error_code unwritable;
  if (!folder.empty()) fs::create_directories(folder, unwritable);
  if (!folder.empty() && !unwritable) return fs::canonical(folder);
  throw std::runtime_error(fmt::format(
      "there is no cache folder to build in{}; set HARNESS_CACHE_DIR to a writable one",
      unwritable ? fmt::format(" ('{}': {})", folder.string(), unwritable.message()) : ""));
}

// With the links above it resolved, but not the file itself, which may be one.
fs::path from_root(const fs::path& path, const fs::path& root) {
  fs::path full = fs::absolute(path).lexically_normal();
  if (!full.has_filename()) full = full.parent_path();
  return (fs::weakly_canonical(full.parent_path()) / full.filename()).lexically_relative(root);
}

Project project_of(const BuildSettings& settings, const fs::path& cache,
                   const platform::Guardian& guardian) {
  const suite::Recipe recipe = suite::read_recipe(settings.suite, settings.vars);
  const fs::path suite = fs::canonical(settings.suite);
  Project project{.repository = Repository::around(suite.parent_path(), guardian),
                  .build = recipe.command};
  const fs::path& root = project.repository.root();
  project.suite = suite.lexically_relative(root);
  for (const fs::path& path : recipe.shared) {
    const fs::path inner = from_root(path, root);
    if (inner == "." || *inner.begin() == ".." || !fs::exists(path)) {
      throw std::invalid_argument(
          fmt::format("the suite's `share` names '{}', which {}", path.string(),
                      fs::exists(path) ? "isn't inside the repository" : "isn't there"));
    }
    project.shared.push_back(inner);
  }
  project.out = from_root(settings.out, root);
  project.left_out = {from_root(cache, root)};
  for (const fs::path& path : settings.outputs) project.left_out.push_back(from_root(path, root));
  return project;
}

// Any variable may steer a build, so only those that are known to change between terminals and CI
// jobs are left out. A needless build costs time, but a stale one gives a wrong verdict.
std::set<std::string> lasting_environment() {
  constexpr auto passing = std::to_array<std::string_view>({"_=",
                                                            "ACTIONS_",
                                                            "CI_",
                                                            "COLORTERM=",
                                                            "COLUMNS=",
                                                            "DBUS_",
                                                            "DISPLAY=",
                                                            "GITHUB_",
                                                            "GITLAB_",
                                                            "GNOME_TERMINAL_",
                                                            "HARNESS_CACHE_DIR=",
                                                            "HOSTNAME=",
                                                            "INVOCATION_ID=",
                                                            "JOURNAL_STREAM=",
                                                            "LINES=",
                                                            "NO_COLOR=",
                                                            "OLDPWD=",
                                                            "PWD=",
                                                            "RUNNER_",
                                                            "SHLVL=",
                                                            "SLURM_",
                                                            "SLURMD_",
                                                            "SSH_",
                                                            "STY=",
                                                            "SYSTEMD_",
                                                            "TERM=",
                                                            "TERM_PROGRAM",
                                                            "TERM_SESSION_ID=",
                                                            "TMUX=",
                                                            "TMUX_PANE=",
                                                            "VSCODE_",
                                                            "WINDOWID=",
                                                            "XDG_SESSION_"});
  std::set<std::string> entries;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (std::ranges::none_of(passing, [&](auto start) { return text.starts_with(start); }))
      entries.emplace(text);
  }
  return entries;
}

bool has_same_inputs(const Manifest& manifest) {
  return std::ranges::all_of(manifest.inputs, [](const auto& input) {
    return base::file_stamp(input.first) == input.second;
  });
}

results::Finding borrowing_of(const Source& source) {
  constexpr std::size_t most_named = 8;
  Words names;
  for (const auto& [path, file] : source.files) {
    if (names.size() < most_named) names.push_back(path);
  }
  if (source.files.size() > most_named)
    names.push_back(fmt::format("and {} more", source.files.size() - most_named));
  return {"revision",
          source.files.size() > 1 ? results::Severity::warning : results::Severity::info,
          fmt::format("{} is older than the suite, so it was given the working tree's {}",
                      source.name, fmt::join(names, ", "))};
}

}  // namespace

Builder::Builder(BuildSettings settings, host::Installation installation,
                 const platform::Guardian& guardian)
    : settings_(std::move(settings)),
      installation_(std::move(installation)),
      guardian_(guardian),
      cache_(builds_folder()),
      project_(project_of(settings_, cache_, guardian)) {
  trim_cache(cache_, settings_.cache_size);  // so that a size of 0 has both sides built afresh
}

Builder::~Builder() {
  try {
    trim_cache(cache_, settings_.cache_size);
  } catch (const std::exception& error) {
    base::log(base::Level::warning, std::string("the cache wasn't trimmed: ") + error.what());
  }
}

std::unique_ptr<Build> Builder::build(const Source& source, const suite::Names& vars) const {
  suite::Names all_vars = settings_.vars;
  all_vars.insert(all_vars.end(), vars.begin(), vars.end());
  const fs::path& root = project_.repository.root();
  const std::string key = base::sha256(value::encode_json(
      value::List{source.digest(), root.string(), project_.suite.parent_path().string(),
                  project_.build, value::encode(project_.shared), value::encode(vars)}));
  auto build = std::make_unique<Build>(Build{{cache_, key}, source.name});
  const fs::path& folder = build->slot.folder();
  build->checkout = folder / "checkout" / root.filename();
  build->suite = build->checkout / project_.suite;
  if (source.borrows_suite) build->borrowing = borrowing_of(source);

  const auto check_out = [&] {
    build->slot.clear();
    write_source(project_, source, build->checkout);
  };
  Manifest manifest = build->slot.manifest();
  const bool was_built = !manifest.recipe.empty() && fs::exists(build->suite);
  if (!was_built) check_out();
  suite::Recipe recipe = suite::read_recipe(build->suite, all_vars);
  if (recipe.command.empty() && !project_.build.empty()) {
    recipe = suite::read_recipe(settings_.suite, all_vars);
    build->borrowing = {
        "revision", results::Severity::info,
        source.name + " has no `build` in its suite, so it was given the working tree's"};
  }
  const std::string digest =
      base::sha256(fmt::format("{} {} {}", base::sha256(base::read_file(base::executable_path())),
                               recipe.command, fmt::join(lasting_environment(), "\n")));
  const bool is_first_use = used_.insert(folder).second;
  if (was_built && manifest.recipe == digest && has_same_inputs(manifest)) {
    link_shared(project_, build->checkout);
    if (!project_.build.empty() && is_first_use)
      base::log(base::Level::info, "using the kept build of " + source.name);
  } else {
    if (was_built) check_out();
    manifest = {.recipe = digest};
    if (!recipe.command.empty()) run_recipe(recipe, *build, manifest);
  }
  build->relinker = std::make_unique<Relinker>(build->checkout, read_links(folder / "record"),
                                               folder / "layouts", guardian_);
  build->slot.keep(manifest);
  trim_cache(cache_, settings_.cache_size);
  return build;
}

void Builder::run_recipe(const suite::Recipe& recipe, Build& build, Manifest& manifest) const {
  const fs::path& folder = build.slot.folder();
  const fs::path log = folder / "build.log";
  base::log(base::Level::info, fmt::format("building {}; its log is {}", build.name, log.string()));
  const base::Descriptor output = base::open_file(log, O_WRONLY | O_CREAT | O_APPEND);
  const BuildRecord record(folder / "record", installation_);
  base::Launch launch{
      .command = in_folder(build.suite.parent_path(), {"/bin/sh", "-ec", recipe.command}),
      .env = record.variables(),
      .descriptors = {{STDOUT_FILENO, output.number()}, {STDERR_FILENO, output.number()}}};
  launch.env["HARNESS_PREFIX"] = installation_.prefix;
  if (std::getenv("harness_DIR") == nullptr)  // where find_package(harness) looks
    launch.env["harness_DIR"] = installation_.prefix / "lib/cmake/harness";
  const base::Exit exit = run_command(std::move(launch), guardian_).exit;
  manifest.inputs = record.take_inputs(folder);
  if (exit.is_clean()) return;
  manifest.recipe.clear();
  const std::string end = last_lines(base::read_file(log), 25);
  build.failure =
      supervisor::Secrets(recipe.secrets)
          .hidden(fmt::format("the build of {} failed, as `{}` {}. {}", build.name, recipe.shown,
                              exit.signal == 0
                                  ? fmt::format("exited with status {}", exit.code)
                                  : "was killed by " + platform::describe_signal(exit.signal),
                              end.empty() ? "It printed nothing."
                                          : fmt::format("The end of {}:\n{}", log.string(), end)));
}

}  // namespace harness::revisions
