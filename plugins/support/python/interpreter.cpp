#include "interpreter.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <fstream>

#include "host_module.hpp"
#include "library/file_of.hpp"

namespace harness::python {
namespace {

py::object text_of(const std::filesystem::path& path) {
  return py::reinterpret_steal<py::object>(PyUnicode_DecodeFSDefault(path.c_str()));
}

std::string executable_named_in(const std::filesystem::path& note) {
  std::string executable;
  if (!std::getline(std::ifstream(note), executable))
    throw Error("can't read " + note.string() + ", which names this plugin's Python");
  if (!std::filesystem::exists(executable))
    throw Error("this plugin was built for " + executable + ", which is gone; build it again");
  return executable;
}

}  // namespace

Interpreter::Interpreter() {
  // Extension modules expect to find its symbols in the process, and plugins are loaded privately.
  ::dlopen(file_of(&Py_Initialize).c_str(), RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
  const auto packages = file_of(&describe).parent_path().parent_path() / "python";
  const std::string executable = executable_named_in(packages / "executable.txt");

  PyConfig config;
  PyConfig_InitPythonConfig(&config);
  config.buffered_stdio = 0;  // so that a crash loses none of its output
  // From this it finds its prefix, or its virtual environment, as the program itself would.
  PyStatus status = PyConfig_SetBytesString(&config, &config.program_name, executable.c_str());
  if (PyStatus_Exception(status) == 0) status = Py_InitializeFromConfig(&config);
  PyConfig_Clear(&config);
  if (PyStatus_Exception(status) != 0) {
    throw Error("can't start " + executable + ": " +
                (status.err_msg != nullptr ? status.err_msg : "it exited"));
  }
  main_thread_ = PyEval_SaveThread();

  locked([&] { py::module_::import("sys").attr("path").attr("append")(text_of(packages)); });
  locked([] {
    add_host_module();
    py::module_::import("_harness.compiles").attr("watch")();
  });
}

Interpreter::~Interpreter() {
  PyEval_RestoreThread(main_thread_);
  Py_FinalizeEx();
}

std::string describe(const py::error_already_set& error) {
  try {
    if (error.trace()) PyException_SetTraceback(error.value().ptr(), error.trace().ptr());
    return py::module_::import("_harness.errors")
        .attr("describe")(error.value())
        .cast<std::string>();
  } catch (const py::error_already_set&) {
    return error.what();
  }
}

bool has_ranges() { return py::module_::import("sys").attr("modules").contains("_harness.ranges"); }

void exchange_ranges() {
  static bool were_wanted = false;
  const bool are_wanted = listening(EventKind::range_begin);
  if (std::exchange(were_wanted, are_wanted) || are_wanted)
    py::module_::import("_harness.ranges").attr("poll")();
}

py::object user_function(Context& context, const std::string& parameter) {
  const bool is_beside = context.has("cwd") && context.param<std::string>("cwd") == "model";
  const std::filesystem::path source = context.path(parameter);
  return py::module_::import("_harness.functions")
      .attr("Function")(text_of(source), context.param("args").json(),
                        text_of(is_beside ? source.parent_path() : context.path("cwd")));
}

}  // namespace harness::python
