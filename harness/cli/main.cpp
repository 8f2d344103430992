// harness: the supervisor. It loads no plugin; workers do.
#include <cstdio>
#include <exception>
#include <filesystem>
#include <new>

#include "base/descriptor.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "cli/parser.hpp"
#include "platform/signals.hpp"
#include "suite/diagnostics.hpp"
#include "supervisor/worker_process.hpp"

namespace {

using harness::gate::ExitStatus;

ExitStatus dispatch(int count, const char* const* arguments) try {
  using namespace harness;
  base::fill_standard_descriptors();
  base::start_log();
  const ExitStatus status = cli::Program().run(count, arguments);
  return platform::take_interrupt() ? ExitStatus::interrupted : status;
} catch (const harness::supervisor::Interrupted&) {
  return ExitStatus::interrupted;
} catch (const harness::suite::SuiteError& diagnostics) {
  // With no prefix, so that editors can jump to file:line:column.
  std::fprintf(stderr, "%s\n", harness::base::printable(diagnostics.what()).c_str());
  return ExitStatus::bad_input;
} catch (const std::bad_alloc&) {
  std::fputs("harness: error: out of memory; give it more, or a smaller suite or results file\n",
             stderr);
  return ExitStatus::bad_input;
} catch (const std::exception& error) {
  harness::base::log(harness::base::Level::error, error.what());
  return ExitStatus::bad_input;
}

// A list that a full disk cut short must not pass for the whole. A pipe's reader, as in `| head`,
// may leave when it likes.
bool lost_output() {
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return false;
  std::error_code unknown;
  const auto output = std::filesystem::status("/dev/stdout", unknown);
  return !is_fifo(output) && !is_socket(output);
}

}  // namespace

int main(int count, char** arguments) {
  ExitStatus status = dispatch(count, arguments);
  if (lost_output()) {
    std::fputs("harness: error: can't write to standard output; its disk may be full\n", stderr);
    if (status == ExitStatus::fine) status = ExitStatus::bad_input;
  }
  return static_cast<int>(status);
}
