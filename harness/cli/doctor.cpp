#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <thread>

#include "cli/commands.hpp"
#include "cli/setup.hpp"
#include "cli/workspace.hpp"
#include "platform/usage.hpp"
#include "supervisor/case_process.hpp"
#include "supervisor/environment.hpp"

namespace harness::cli {
namespace {

namespace fs = std::filesystem;

void print_row(std::string_view label, std::string_view text) {
  print(fmt::format("  {:<14} {}", label, text));
}

std::string versions(const std::map<std::string, std::string>& libraries) {
  std::vector<std::string> parts;
  parts.reserve(libraries.size());
  for (const auto& [name, version] : libraries)
    parts.push_back(fmt::format("{} {}", name, version));
  return fmt::format("{}", fmt::join(parts, ", "));
}

void show_machine(const results::Machine& machine) {
  print("Machine");
  print_row("system", fmt::format("{} on {}", machine.os, machine.arch));
  print_row("CPU", fmt::format("{}, {}", machine.cpu, machine.cpus_text()));
  const std::vector<int> cpus = platform::allowed_cpus();
  print_row("pinning",
            cpus.empty() ? "not available" : fmt::format("CPUs {}", fmt::join(cpus, " ")));
  print_row("memory", results::format(machine.memory));
  for (const results::Gpu& gpu : machine.gpus) {
    print_row("GPU", fmt::format("{}, driver {}{}", gpu.name, gpu.driver,
                                 gpu.uuid ? ", " + *gpu.uuid : ""));
  }
  if (machine.gpus.empty()) print_row("GPU", "none found");
  print_row("libraries", versions(machine.libraries));
}

void show_conditions(const results::Machine& machine) {
  supervisor::LoadMonitor watch(machine.usable());
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
  std::vector<results::Finding> findings = watch.findings();
  if (machine.frequency_scaling == true) {
    findings.push_back({.message =
                            "the CPU's frequency varies with load; `cpupower frequency-set -g "
                            "performance` gives steadier timings"});
  }
  print("Conditions");
  for (const results::Finding& finding : findings) print_row("warning", finding.message);
  if (findings.empty()) print_row("ok", "nothing else is keeping the machine busy");
}

void show_python(Workspace& workspace, const std::optional<std::string>& given) {
  const suite::Python& python = given ? workspace.catalog.find_python(*given, fs::current_path())
                                      : workspace.catalog.default_python(true);
  if (given && !python.problem.empty()) throw std::invalid_argument("--python: " + python.problem);
  print("Python");
  print_row(python.problem.empty() ? "cases run in" : "warning",
            python.problem.empty() ? python.executable : python.problem);
  const auto overlay = workspace.installation.overlay();
  const auto chosen = overlay ? overlay->python() : std::nullopt;
  if (!chosen) return;
  print_row("set up for", chosen->string());
  if (!is_current(*overlay, workspace.installation)) {
    print_row("warning", fmt::format("the harness has changed since; run `harness setup --python "
                                     "{}` again",
                                     chosen->string()));
  }
}

std::string where_it_ran(const results::Outcome& outcome) {
  if (outcome.status != results::Status::ok)
    return "can't tell: " + outcome.message.substr(0, outcome.message.find('\n'));
  if (const auto& gpus = outcome.process.gpus)
    return "ok, on " + gpus->front().name.value_or(gpus->front().id);
  const auto unused = std::ranges::find(outcome.findings, "unused-gpu", &results::Finding::check);
  return unused == outcome.findings.end() ? "no GPU was seen in use" : unused->message;
}

// A bundled suite has a tiny case for each runtime, which takes the GPU if it can.
void show_gpu_use(Workspace& workspace, const std::optional<std::string>& python) {
  const auto& gpu = platform::compute_gpu(workspace.workers.guardian);
  if (!gpu) return;
  print("Use of the GPU");
  if (!gpu->problem.empty())
    print_row("warning", fmt::format("there is {}, but {}", gpu->name, gpu->problem));
  try {
    const suite::Suite suite =
        workspace.load_suite({.name = workspace.installation.suites() / "doctor/gpu.yaml",
                              .overrides = {.python = python}});
    const supervisor::LaunchSettings settings;
    for (const suite::Case& spec : suite.cases) {
      const supervisor::CaseLaunch launch{workspace.workers, spec, suite.folder, settings};
      print_row(spec.id, where_it_ran(spec.skip_reason ? *spec.skip_reason : launch.measure()));
    }
  } catch (const std::runtime_error& error) {
    print_row("warning", fmt::format("can't tell: {}", error.what()));
  }
}

// Each note says why a part of a plugin is missing, and how to get it.
void show_modules_left_out(const host::Installation& installation) {
  const auto overlay = installation.overlay();
  const host::SearchPath folders{overlay ? overlay->modules() : "", installation.modules()};
  for (const std::string& name : host::plugin_names({installation.modules()})) {
    if (const auto found = host::find_plugin(name, folders); found && found->library.empty())
      print_row(name, "left out of this build: " + found->left_out);
  }
}

// False if one of the installation's own plugins doesn't load.
bool show_plugins(Workspace& workspace) {
  print("Plugins");
  bool all_load = true;
  for (const std::string& name : workspace.catalog.names()) {
    const suite::Plugin* plugin = workspace.find_plugin(name);
    if (plugin == nullptr) continue;
    const results::Plugin& about = plugin->description.plugin;
    if (plugin->skip_reason) {
      print_row(name, supervisor::explain(*plugin->skip_reason));
      all_load = all_load && plugin->library.parent_path() != workspace.installation.plugins();
    } else {
      print_row(name, fmt::format(
                          "ok, {}{}{}{}", about.version, about.libraries.empty() ? "" : " with ",
                          versions(about.libraries), about.optimized ? "" : ", but a debug build"));
    }
  }
  show_modules_left_out(workspace.installation);
  return all_load;
}

struct DoctorOptions {
  std::optional<std::string> python;
  PluginOptions plugins;

  void add_to(Command& command) {
    add_python_option(command, python);
    plugins.add_to(command);
  }
};

gate::ExitStatus doctor(const DoctorOptions& options) {
  Workspace workspace(options.plugins);
  print(fmt::format("harness {} in {}", HARNESS_VERSION, workspace.installation.prefix.string()));
  const results::Machine machine = supervisor::describe_machine(workspace.workers);
  show_machine(machine);
  show_conditions(machine);
  show_python(workspace, options.python);
  show_gpu_use(workspace, options.python);
  return show_plugins(workspace) ? gate::ExitStatus::fine : gate::ExitStatus::case_failed;
}

}  // namespace

void add_doctor(Program& program) {
  program.add("doctor", doctor, "Check the installation and the machine",
              {{"harness doctor", "See why a plugin is missing, or timings are noisy"}});
}

}  // namespace harness::cli
