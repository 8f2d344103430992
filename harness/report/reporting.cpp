#include "report/reporting.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <system_error>
#include <tuple>

#include "base/log.hpp"
#include "platform/signals.hpp"
#include "results/units.hpp"

namespace harness::report {
namespace {

using protocol::Tag;
using results::Severity;
using results::Status;

constexpr std::size_t piece_size = 256U << 10U;
constexpr std::size_t max_backlog = 4U << 20U;
constexpr Seconds reader_patience{5};

constexpr const char* timeout_variable = "HARNESS_REPORT_TIMEOUT";

// A variable, since `report`, `compare` and `merge` have no suite to give it.
Seconds time_allowed() {
  const char* const text = std::getenv(timeout_variable);
  if (text == nullptr || *text == '\0') return results::Rules{}.timeout;
  const auto timeout = results::parse_duration(text);
  if (timeout && *timeout > Seconds(0)) return *timeout;
  throw std::invalid_argument(
      fmt::format("{} must be a duration above zero with its unit, such as 30min, not '{}'",
                  timeout_variable, text));
}

results::Outcome hand_over(supervisor::WorkerProcess& worker, const Document& document) {
  worker.set_timeout(time_allowed());
  document([&](std::string_view text) {
    for (std::size_t at = 0; at < text.size(); at += piece_size) {
      if (worker.backlog() > piece_size) worker.flush();
      if (worker.backlog() > piece_size) return;  // it has ended, or run out of time
      worker.send(Tag::document, text.substr(at, piece_size));
    }
  });
  worker.send(Tag::end, "");
  results::Outcome outcome = worker.finish().outcome;
  if (outcome.status == Status::timeout) {
    outcome.message = fmt::format("timed out after {}; if it needs longer, set {}",
                                  results::format(time_allowed()), timeout_variable);
  }
  return outcome;
}

// From the current folder, if it is in there.
std::string shortened(const std::filesystem::path& file) {
  const std::string relative = file.lexically_proximate(std::filesystem::current_path());
  return relative.starts_with("..") ? file.string() : relative;
}

// Whether it ends by saying where the other reports are, so that the log needn't.
bool lists_files(const suite::Invocation& reporter) {
  const value::Value* files = reporter.call.params.find("files");
  return reporter.component->live && files != nullptr && *files == true;
}

// In a merged run, the one that its own plugin's cases ran on.
const results::Machine& machine_for(const suite::Invocation& analyzer,
                                    const results::Results& results) {
  const std::string& plugin = analyzer.plugin->description.plugin.name;
  for (const results::Case& result : results.cases) {
    if (result.machine && result.use.substr(0, result.use.find('/')) == plugin)
      return *result.machine;
  }
  return results.machine;
}

}  // namespace

bool analyze(const suite::Suite& suite, const supervisor::Workers& workers,
             results::Results& results) {
  bool all_worked = true;
  for (const suite::Invocation& analyzer : suite.analyzers) {
    results::Outcome outcome;
    if (const auto& skip_reason = analyzer.plugin->skip_reason) {
      outcome = *skip_reason;
    } else {
      supervisor::WorkerProcess worker(
          workers, {.job = protocol::Job::analyze, .folder = suite.folder, .call = analyzer.call},
          {.label = analyzer.use});
      outcome = hand_over(worker, [&](const results::TextSink& sink) {
        write_results(results, sink, machine_for(analyzer, results));
      });
    }
    std::ranges::move(outcome.findings, std::back_inserter(results.findings));
    std::ranges::move(outcome.sections, std::back_inserter(results.sections));
    if (outcome.status == Status::ok) continue;
    const bool failed = is_failure(outcome.status);
    results.findings.push_back(
        {analyzer.use, failed ? Severity::error : Severity::info,
         fmt::format("this analyzer {}: {}", failed ? "failed" : "was skipped",
                     supervisor::explain(outcome))});
    all_worked = all_worked && !failed;
  }
  return all_worked;
}

Reporting::Reporting(std::vector<Output> outputs, std::filesystem::path folder,
                     const supervisor::Workers& workers)
    : outputs_(std::move(outputs)),
      folder_(std::move(folder)),
      workers_(workers),
      processes_(outputs_.size()) {
  time_allowed();  // refuses a bad one before anything is measured
  // Files first, so that nothing at the other end of a pipe can hold them up. Then the live
  // reporters, which have a line of the terminal to clear.
  std::ranges::stable_sort(outputs_, {}, [](const Output& output) {
    return std::tuple(!output.is_record, !output.file, !output.reporter.component->live);
  });
}

void Reporting::send(const results::Update& update) {
  for (std::size_t i = 0; i < outputs_.size() && !is_live_; ++i) {
    if (outputs_[i].reporter.component->live) processes_[i] = start(outputs_[i]);
  }
  is_live_ = true;
  std::string json;
  for (const auto& process : processes_) {
    if (!process) continue;
    if (json.empty()) json = value::encode_json(update);
    const bool is_keeping_up = process->backlog() == 0;
    if (process->backlog() < max_backlog) process->send(Tag::update, json);
    process->set_timeout(reader_patience);
    if (is_keeping_up) process->flush();
    process->exchange();
  }
}

bool Reporting::deliver(const Document& document) {
  bool all_worked = true;
  std::vector<std::string> written;
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    const Output& output = outputs_[i];
    const platform::HoldInterrupts held(output.is_record ? platform::HoldInterrupts::all : 0);
    if (!processes_[i]) processes_[i] = start(output);
    if (!output.file && lists_files(output.reporter)) {
      const results::Update news{.kind = results::UpdateKind::written,
                                 .files = std::exchange(written, {})};
      processes_[i]->send(Tag::update, value::encode_json(news));
    }
    const results::Outcome outcome = hand_over(*processes_[i], document);
    const std::string& name = output.reporter.use;
    for (const results::Finding& finding : outcome.findings) {
      base::log(finding.severity == Severity::info ? base::Level::info : base::Level::warning,
                fmt::format("{}: {}", name, finding.message));
    }
    if (is_failure(outcome.status)) {
      base::log(base::Level::error,
                fmt::format("the reporter '{}' failed: {}", name, supervisor::explain(outcome)));
      all_worked = false;
    } else if (outcome.status == Status::skipped) {
      base::log(base::Level::info,
                fmt::format("the reporter '{}' was skipped: {}", name, outcome.message));
    } else if (output.file) {
      written.push_back(shortened(*output.file));
    }
  }
  for (const std::string& file : written) base::log(base::Level::info, "wrote " + file);
  return all_worked;
}

std::unique_ptr<supervisor::WorkerProcess> Reporting::start(const Output& output) const {
  return std::make_unique<supervisor::WorkerProcess>(
      workers_,
      protocol::Task{.job = protocol::Job::report,
                     .folder = folder_,
                     .call = output.reporter.call,
                     .output = output.file},
      supervisor::WorkerOptions{.label = output.reporter.use, .output = output.stream});
}

}  // namespace harness::report
