// Generated inputs, for users who give none. They live in the user's cache folder.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace harness::samples {

// The cached file or folder `name`, which `generate` first writes if it isn't there. It appears
// whole, so runs may share the cache. Put a version in the name, and raise it when the content
// changes.
std::filesystem::path cached(const std::string& name,
                             const std::function<void(const std::filesystem::path&)>& generate);

}  // namespace harness::samples
