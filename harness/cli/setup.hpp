// `harness setup` builds the LibTorch module for a Python's PyTorch, into a user's overlay.
#pragma once

#include "host/installation.hpp"

namespace harness::cli {

// False if the installation has changed since the overlay was built from it.
bool is_current(const host::Installation& overlay, const host::Installation& installation);

}  // namespace harness::cli
