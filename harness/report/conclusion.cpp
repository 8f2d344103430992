#include "report/conclusion.hpp"

#include "platform/signals.hpp"

namespace harness::report {
namespace {

using gate::ExitStatus;

Conclusion deliver(Reporting& reporting, const Document& document, ExitStatus status) {
  const platform::HoldInterrupts first(1);
  const bool reported = reporting.deliver(document);
  return {reported || status == ExitStatus::interrupted ? status : ExitStatus::case_failed,
          reported};
}

}  // namespace

Conclusion conclude(const suite::Suite& suite, const supervisor::Workers& workers,
                    Reporting& reporting, results::Results& results, bool can_resume) {
  bool analyzed = true;
  try {
    if (results.complete || !can_resume) analyzed = analyze(suite, workers, results);
  } catch (const supervisor::Interrupted&) {
    results.complete = false;
  }
  const ExitStatus status = analyzed ? gate::exit_status(results) : ExitStatus::case_failed;
  return deliver(
      reporting, [&](const results::TextSink& sink) { write_results(results, sink); },
      results.complete ? status : ExitStatus::interrupted);
}

Conclusion conclude(Reporting& reporting, const results::Comparison& comparison) {
  return deliver(
      reporting, [&](const results::TextSink& sink) { write_comparison(comparison, sink); },
      comparison.complete ? gate::exit_status(comparison) : ExitStatus::interrupted);
}

}  // namespace harness::report
