// The parts of this plugin that are libraries of their own, so that only the cases which need
// LibTorch or OpenCV load them.
#pragma once

#include <harness/plugin.hpp>

#include <string>

#include "libtorch/interface.hpp"

namespace torch_train {

// Skips the case, with the reason, if the build left the module out.
const void* load_module(harness::Context& context, const std::string& name);

template <class Table>
const Table& module(harness::Context& context) {
  return *static_cast<const Table*>(load_module(context, Table::name));
}

}  // namespace torch_train
