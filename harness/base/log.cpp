#include "base/log.hpp"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <array>

#include "base/descriptor.hpp"
#include "base/text.hpp"

namespace harness::base {

void start_log() {
  spdlog::set_default_logger(spdlog::stderr_logger_st("harness"));
  // On a terminal, a progress bar may be on the line.
  spdlog::set_pattern(can_redraw(STDERR_FILENO) ? "\r\x1b[Kharness: %v" : "harness: %v");
}

void show_debug_messages() { spdlog::set_level(spdlog::level::debug); }

void log(Level level, std::string_view message) {
  constexpr std::array levels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                              spdlog::level::err};
  constexpr std::array labels{"", "", "warning: ", "error: "};
  const auto index = static_cast<std::size_t>(level);
  spdlog::log(levels.at(index), "{}{}", labels.at(index), printable(message));
}

std::string log_library_version() {
  return fmt::format("{}.{}.{}", SPDLOG_VER_MAJOR, SPDLOG_VER_MINOR, SPDLOG_VER_PATCH);
}

}  // namespace harness::base
