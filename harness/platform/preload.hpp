// Has a process, and all that it starts, load a library of ours first.
#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <map>
#include <string>

#include "base/descriptor.hpp"

namespace harness::platform {

using Environment = std::map<std::string, std::string>;

// LD_PRELOAD can't hold a path with a space or a colon, and this way no file is left behind.
inline std::string path_of(const base::Descriptor& file) {
  return fmt::format("/proc/{}/fd/{}", ::getpid(), file.number());
}

// What a process that is given `env` on top of this one's would have.
inline std::string variable(const Environment& env, const char* name) {
  if (env.contains(name)) return env.at(name);
  const char* const inherited = std::getenv(name);
  return inherited == nullptr ? "" : inherited;
}

inline Environment with_preloaded(Environment env, const base::Descriptor& library) {
  const auto extend = [&](const char* name, const std::string& more) {
    const std::string before = variable(env, name);
    env[name] = before.empty() ? more : before + ':' + more;
  };
  extend("LD_PRELOAD", path_of(library));
  extend("ASAN_OPTIONS", "verify_asan_link_order=0");  // else it refuses any preloaded library
  return env;
}

}  // namespace harness::platform
