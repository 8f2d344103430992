// harness-worker: a process in which plugin code runs. It does one task and exits.
#include "worker/google_benchmark.hpp"
#include "worker/runtime.hpp"

int main() {
  using namespace harness::worker;
  return serve({.prepare_blocks = start_google_benchmark,
                .run_block = run_timed_block,
                .survey_machine = survey_machine});
}
