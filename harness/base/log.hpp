// The supervisor's log, on standard error. A plugin logs through the SDK, which sends it here.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace harness::base {

enum class Level : std::uint8_t { debug, info, warning, error };

void start_log();
void show_debug_messages();

void log(Level level, std::string_view message);

std::string log_library_version();

}  // namespace harness::base
