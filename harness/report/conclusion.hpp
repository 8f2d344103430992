// What becomes of results once they are measured: analyzers, reports and the exit status.
#pragma once

#include "gate/exit_status.hpp"
#include "report/reporting.hpp"

namespace harness::report {

struct Conclusion {
  gate::ExitStatus status;
  bool reported;
};

// Analyzes the results, unless they are incomplete and --resume will finish them. The command's
// first interrupt lets the reports finish, and a second throws Interrupted.
Conclusion conclude(const suite::Suite& suite, const supervisor::Workers& workers,
                    Reporting& reporting, results::Results& results, bool can_resume = true);

// The same for a comparison, which has no analyzers.
Conclusion conclude(Reporting& reporting, const results::Comparison& comparison);

}  // namespace harness::report
