// Where a loaded library came from.
#pragma once

#include <dlfcn.h>
#include <harness/plugin.hpp>

#include <filesystem>

namespace harness {

// The file that holds `function`, with its links resolved.
template <class Function>
std::filesystem::path file_of(Function* function) {
  Dl_info info{};
  if (::dladdr(reinterpret_cast<const void*>(function), &info) == 0)
    throw Error("can't tell which libraries are loaded");
  return std::filesystem::canonical(info.dli_fname);
}

}  // namespace harness
