// Runs git, a build or a linker to its end.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/spawn.hpp"
#include "platform/guardian.hpp"

namespace harness::revisions {

using Words = std::vector<std::string>;

struct Finished {
  base::Exit exit;
  std::string output, errors;  // empty for a stream that the launch sent elsewhere
};

// Throws Interrupted, or std::system_error if the program can't be started.
Finished run_command(base::Launch launch, const platform::Guardian& guardian,
                     std::string_view input = {});

// `command`, to be run in `folder`.
Words in_folder(const std::filesystem::path& folder, const Words& command);

// Each of them indented.
std::string last_lines(std::string_view text, std::size_t count);

}  // namespace harness::revisions
