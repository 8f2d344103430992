#include "execute/dispatch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <stdexcept>

#include "base/files.hpp"
#include "base/log.hpp"
#include "execute/jobs.hpp"
#include "execute/own_gpu.hpp"
#include "execute/sbatch_options.hpp"
#include "experiment/ab.hpp"
#include "experiment/fingerprint.hpp"
#include "experiment/run.hpp"
#include "platform/claim.hpp"
#include "report/conclusion.hpp"
#include "report/outputs.hpp"
#include "supervisor/environment.hpp"

namespace harness::execute {
namespace {

namespace fs = std::filesystem;
using gate::ExitStatus;
using report::default_file;

void advise(const char* text) { base::log(base::Level::info, text); }

constexpr const char* how_to_continue = "interrupted; add --resume to the same command to continue";

// Two comparisons may share a folder, so no journal's lock keeps one from replacing the other's
// reports.
std::list<platform::Claim> claim_files(const std::vector<report::Output>& outputs) {
  std::list<platform::Claim> claims;
  for (const report::Output& output : outputs) {
    if (!output.file || is_other(*output.file) || claims.emplace_back(*output.file).is_held())
      continue;
    throw std::runtime_error(
        fmt::format("another comparison is going to write '{}'; wait for it, or give this one "
                    "another --out or path",
                    output.file->string()));
  }
  return claims;
}

template <class Experiment>
class Dispatcher {
 public:
  using Document = Experiment::Document;
  static constexpr bool is_run = std::is_same_v<Document, results::Results>;

  Dispatcher(Experiment& experiment, Dispatch how, const supervisor::Workers& workers)
      : experiment_(experiment), how_(std::move(how)), workers_(workers), stem_(outline_.name) {
    outline_.options["--one-at-a-time"] = how_.session.one_at_a_time;
    if (how_.split) shard_ = shard_of(outline_, *how_.split);
    if (shard_ && how_.place == Place::here) mark_files(*shard_);
    for (std::size_t i = 0; is_run && i < how_.reporters.size(); ++i) {
      suite::Invocation& reporter = how_.reporters[i].invocation;
      if (!reporter.component->traces) continue;
      reporter.call.spool = default_file(how_.out, stem_, fmt::format("spool-{}", i));
      how_.session.launch.tracers.push_back(reporter);
    }
  }

  ExitStatus run() {
    if (how_.takes_own_gpu && how_.place != Place::slurm) own_gpu_.emplace(workers_);
    if (how_.place == Place::here || !shard_) return run_here();
    return how_.place == Place::job ? run_as_job(*shard_) : run_on_slurm(*shard_);
  }

 private:
  ExitStatus run_here() {
    const std::vector<report::Output> outputs = plan_outputs();
    const auto claims = claim_files(is_run ? std::vector<report::Output>{} : outputs);
    if (how_.keeps_journal) open_journal(default_file(how_.out, stem_, "journal"));
    if (!how_.session.resume) remove_spools();
    const auto [status, reported] = measure(outputs);
    if (status == ExitStatus::interrupted) {
      if (journal_) advise(how_to_continue);
    } else if (reported) {
      remove_spools();
    } else if (journal_) {
      advise(journal_->is_whole()
                 ? "the measurements are in the journal; --resume writes the reports from it"
                 : "the journal isn't whole either; --resume measures what it lacks again");
    }
    return status;
  }

  // It always resumes, since Slurm may start a job again. A fresh run has set the journals aside,
  // and whoever submitted the job reads and removes the spools.
  ExitStatus run_as_job(const results::Shard& shard) {
    const fs::path folder = job_folder();
    const fs::path json = shard_file(folder, shard.index, shard.count, "json");
    how_.session.resume = how_.session.is_job = true;
    open_journal(shard_file(folder, shard.index, shard.count, "journal"));
    const ExitStatus status =
        measure(report::plan_outputs({{how_.json_reporter, json}}, folder, "job", {})).status;
    if (status == ExitStatus::interrupted) advise("the job was told to stop");
    // A job that left its results has done its work, whatever they say.
    if (!fs::exists(json) || status == ExitStatus::interrupted) return status;
    journal_.reset();
    base::write_file(shard_file(folder, shard.index, shard.count, "done"), "");
    return ExitStatus::fine;
  }

  ExitStatus run_on_slurm(results::Shard shard) {
    // Leaves out the shards that would be empty.
    shard.count = std::ranges::max(shard.plan, {}, &results::Placement::shard).shard;
    const JobSettings settings{.name = "harness-" + how_.command,
                               .command = how_.command,
                               .arguments = how_.arguments,
                               .sbatch = read_sbatch_options(how_.sbatch),
                               .identity = identity(shard),
                               .resume = how_.session.resume,
                               .on_fresh_start = [this] { remove_spools(); }};
    report::Reporting reporting(plan_outputs(), reporters_folder(), workers_);
    Document blank = experiment_.blank();
    blank.shard = shard;

    const JobFolder folder(job_folder());
    auto [whole, lost_jobs] = run_as_jobs(blank, folder, settings, workers_);
    const auto [status, reported] = conclude(reporting, whole);
    if (!whole.complete) {
      advise(how_to_continue);
    } else if (lost_jobs) {
      advise("some jobs didn't finish; add --resume to the same command to submit them again");
    } else if (!reported) {
      advise("the shards' results are kept; --resume writes the reports from them");
    } else {
      remove_spools();
    }
    return status;
  }

  report::Conclusion measure(const std::vector<report::Output>& outputs) {
    if (shard_) experiment_.narrow_to(*shard_);
    experiment::Session session = how_.session;
    if (own_gpu_) session.launch.gpu = own_gpu_->uuid();
    report::Reporting reporting(outputs, reporters_folder(), workers_);
    session.engine.journal = journal_ ? &*journal_ : nullptr;
    session.engine.sends_processes = workers_.verbose;
    if (!session.launch.debug)  // a debugger needs the terminal to itself
      session.engine.on_update = [&](const results::Update& update) { reporting.send(update); };
    Document document = experiment_.measure(session);
    if (!document.shard) document.shard = shard_;
    const report::Conclusion conclusion = conclude(reporting, document);
    if (journal_ && document.complete && conclusion.reported) journal_->mark_complete();
    return conclusion;
  }

  report::Conclusion conclude(report::Reporting& reporting, Document& document) const {
    if constexpr (is_run) {
      if (experiment_.is_strict() && document.complete) gate::fail_skipped_cases(document);
      for (results::Case& result : document.cases) {
        if (!how_.keeps_journal && result.message == experiment::unfinished_case)
          result.message = "the run was interrupted before this case finished";
      }
      return report::conclude(experiment_.suite(), workers_, reporting, document,
                              how_.keeps_journal);
    } else {
      return report::conclude(reporting, document);
    }
  }

  // A comparison whose reports all go elsewhere doesn't need the folder, and does without.
  void open_journal(const fs::path& file) {
    try {
      journal_.emplace(file);
    } catch (const std::runtime_error& error) {
      if (is_run || how_.session.resume) throw;
      base::log(base::Level::info,
                fmt::format("this comparison can't be resumed: {}", error.what()));
    }
  }

  // Puts the shard in the files' names, or the shards would overwrite each other's. A path from the
  // command line stays.
  void mark_files(const results::Shard& shard) {
    constexpr std::size_t longest = 150;  // so that default_file() doesn't cut the mark off
    const std::string mark = '.' + shard_stem(shard.index, shard.count);
    stem_ = stem_.substr(0, longest) + mark;
    for (auto& [reporter, path, is_requested] : how_.reporters) {
      if (report::keeps_every_report(reporter)) continue;
      if (path && !is_requested && *path != "-" && *path != "/dev/stderr" && !fs::is_other(*path))
        path->replace_extension(mark + path->extension().string());
    }
  }

  // All that a journal would notice, but for the machine, which isn't this one.
  [[nodiscard]] std::string identity(const results::Shard& shard) const {
    value::List parts{value::encode(shard)};
    for (const auto& [whose, suite] : outline_.suites) {
      if (!fs::is_regular_file(suite->file) || suite->file == "/dev/stdin") {
        throw std::invalid_argument(
            fmt::format("the jobs couldn't read '{}'; --slurm needs the suite in a file",
                        suite->file.string()));
      }
      const std::string commit =
          experiment::conditions_of({}, supervisor::describe_run(*suite, {}, workers_).git);
      for (const suite::Case& spec : suite->cases)
        parts.emplace_back(
            experiment::fingerprint(spec, suite->folder, how_.session.launch, commit));
    }
    return experiment::digest(parts);
  }

  [[nodiscard]] std::vector<report::Output> plan_outputs() const {
    std::vector<fs::path> inputs;
    inputs.reserve(outline_.suites.size());
    for (const auto& [whose, suite] : outline_.suites) inputs.push_back(suite->file);
    std::erase(inputs, fs::path());  // the command line made that suite
    return report::plan_outputs(how_.reporters, how_.out, stem_, inputs);
  }

  [[nodiscard]] fs::path reporters_folder() const {
    return is_run ? outline_.suites.begin()->second->folder : fs::current_path();
  }

  [[nodiscard]] fs::path job_folder() const {
    return default_file(how_.out, outline_.name, "slurm");
  }

  void remove_spools() const {
    for (const suite::Invocation& tracer : how_.session.launch.tracers) {
      std::error_code left_behind;
      if (const auto& spool = tracer.call.spool) fs::remove_all(*spool, left_behind);
    }
  }

  Experiment& experiment_;
  Dispatch how_;
  const supervisor::Workers& workers_;
  experiment::Outline outline_ = experiment_.outline();
  std::string stem_;  // of the files' names
  std::optional<results::Shard> shard_;
  std::optional<experiment::Journal> journal_;
  std::optional<OwnGpu> own_gpu_;
};

}  // namespace

template <class Experiment>
ExitStatus dispatch(Experiment& experiment, Dispatch how, const supervisor::Workers& workers) {
  return Dispatcher(experiment, std::move(how), workers).run();
}

template ExitStatus dispatch(experiment::Run&, Dispatch, const supervisor::Workers&);
template ExitStatus dispatch(experiment::Ab&, Dispatch, const supervisor::Workers&);

}  // namespace harness::execute
