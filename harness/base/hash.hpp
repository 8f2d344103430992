#pragma once

#include <string>
#include <string_view>

namespace harness::base {

// In hexadecimal.
std::string sha256(std::string_view bytes);

}  // namespace harness::base
