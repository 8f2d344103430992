// The parts of this plugin that are libraries of their own, so that only the cases which need
// Python or OpenCV load them.
#pragma once

#include <harness/plugin.hpp>

#include <string>

// Exports `table`, a struct of functions, from a module.
#define TORCH_TRAIN_MODULE(name, table)                                                \
  extern "C" __attribute__((visibility("default"))) const void* torch_train_module() { \
    return &(table);                                                                   \
  }                                                                                    \
  HARNESS_PLUGIN(name, HARNESS_VERSION)

namespace torch_train {

// Skips the case, with the reason, if the build left the module out.
const void* load_module(harness::Context& context, const std::string& name);

template <class Table>
const Table& module(harness::Context& context) {
  return *static_cast<const Table*>(load_module(context, Table::name));
}

}  // namespace torch_train
