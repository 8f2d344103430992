#include "history/archive.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <stdexcept>

#include "base/encoding.hpp"
#include "base/files.hpp"
#include "gate/differences.hpp"
#include "platform/signals.hpp"
#include "results/documents.hpp"
#include "results/google_benchmark_json.hpp"
#include "results/metrics.hpp"
#include "results/pytest_benchmark_json.hpp"
#include "supervisor/worker_process.hpp"

namespace harness::history {
namespace {

namespace fs = std::filesystem;
using results::Case;
using results::Severity;

std::set<fs::path> json_files(const fs::path& folder) {
  std::set<fs::path> files;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied);
  for (; entry != fs::recursive_directory_iterator(); ++entry) {
    std::error_code unreadable;
    if (entry->path().filename().native().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->path().extension() == ".json" && !entry->is_directory(unreadable) &&
               !entry->is_other(unreadable)) {
      files.insert(entry->path());
    }
  }
  // Other reports of a run that is there already.
  std::erase_if(files, [&](const fs::path& file) {
    const fs::path kind = file.stem().extension();
    return (kind == ".gbench" || kind == ".trace") &&
           files.contains(file.parent_path() / file.stem().replace_extension(".json"));
  });
  return files;
}

// Nothing for a document of ours that is no run, such as an earlier history.
std::optional<results::Results> run_in(std::string_view json) {
  if (auto theirs = results::read_pytest_benchmark_json(json)) return theirs;
  if (auto theirs = results::read_google_benchmark_json(json)) return theirs;
  auto document = results::read_any_document(json);
  auto* const run = std::get_if<results::Results>(&document);
  return run == nullptr ? std::nullopt : std::optional(std::move(*run));
}

// Not the host's name, which CI changes for every job. Google Benchmark's files don't name the CPU,
// so there its caches stand for it.
std::string hardware_of(const results::Machine& machine) {
  std::vector<std::string> facts{machine.cpu, machine.arch};
  if (machine.cpus > 0) facts.push_back(fmt::format("{} CPUs", machine.cpus));
  for (const results::Gpu& gpu : machine.gpus) facts.push_back(gpu.name);
  for (const results::Cache& cache : machine.caches) {
    if (machine.cpu.empty() && cache.type != "Instruction")
      facts.push_back(fmt::format("{} of L{}", results::format(cache.size), cache.level));
  }
  for (const auto& [name, text] : machine.env) {
    if (name.ends_with("_NUM_THREADS")) facts.push_back(fmt::format("{}={}", name, text));
  }
  std::erase(facts, "");
  return fmt::to_string(fmt::join(facts, ", "));
}

class ArchiveReader {
 public:
  void add(const fs::path& name, results::Results run) {
    for (const Case& result : std::exchange(run.cases, {})) {
      if (result.status != results::Status::ok) continue;
      Lineage& lineage =
          lineage_of(run.suite, hardware_of(result.machine.value_or(run.machine)), result);
      lineage.settings.threshold = result.threshold;
      add_readings(result, lineage);
    }
    run.findings = {};
    run.sections = {};
    run.shard.reset();
    archive.runs.push_back({name, std::move(run)});
  }

  Archive archive;

 private:
  void add_readings(const Case& result, Lineage& lineage) const {
    for (const auto& [name, quantity] : results::metrics_of(result)) {
      const bool is_counter = name.starts_with(results::counter_prefix);
      if (!is_counter && name != "median" && name != "peak_memory") continue;
      Readings& readings = lineage.metrics[name == "median" ? "time" : name];
      readings.unit = quantity.unit;
      readings.values.emplace_back(archive.runs.size(), quantity.number);
      if (!is_counter) continue;
      const auto info = result.counter_info.find(name.substr(results::counter_prefix.size()));
      readings.better =
          info == result.counter_info.end() ? results::Better::neither : info->second.better;
    }
  }

  Lineage& lineage_of(const std::string& suite, const std::string& hardware, const Case& result) {
    constexpr std::size_t most_searched = 16;  // a parameter may change with every run
    std::vector<std::size_t>& known = known_[{suite, hardware, result.id}];
    for (const std::size_t index : known | std::views::reverse | std::views::take(most_searched)) {
      Lineage& lineage = archive.lineages[index];
      if (settings_differences(lineage.settings, result).empty()) return lineage;
    }
    known.push_back(archive.lineages.size());
    return archive.lineages.emplace_back(Lineage{suite,
                                                 hardware,
                                                 {.id = result.id,
                                                  .use = result.use,
                                                  .params = result.params,
                                                  .sample_input = result.sample_input,
                                                  .rules = result.rules,
                                                  .env = result.env,
                                                  .timing = result.timing}});
  }

  std::map<std::tuple<std::string, std::string, std::string>, std::vector<std::size_t>> known_;
};

}  // namespace

std::vector<std::string> settings_differences(const Case& was, const Case& is) {
  std::vector<std::string> found;
  for (auto& [name, change] : gate::work_differences(was, is)) found.push_back(std::move(change));
  const auto add = [&](const char* name, const auto& before, const auto& after) {
    const auto text = [](const auto& setting) { return value::to_text(value::encode(setting)); };
    if (before != after)
      found.push_back(fmt::format("{} was {} and is {}", name, text(before), text(after)));
  };
  add("the benchmark", was.use, is.use);
  add("env", was.env, is.env);
  add("the timing", was.timing, is.timing);
  add("sync", was.rules.sync, is.rules.sync);
  add("threads", was.rules.thread_count(), is.rules.thread_count());
  add("the sample input", was.sample_input, is.sample_input);
  return found;
}

Archive read_archive(const fs::path& folder) {
  if (!fs::is_directory(folder))
    throw std::invalid_argument(fmt::format("'{}' isn't a folder", folder.string()));
  ArchiveReader reader;
  std::vector<results::Finding>& findings = reader.archive.findings;
  std::set<std::size_t> seen;
  for (const fs::path& file : json_files(folder)) {
    if (platform::take_interrupt()) throw supervisor::Interrupted();
    const fs::path name = file.lexically_relative(folder);
    try {
      const std::string text = base::to_utf8(base::read_file(file));
      const std::string summary = value::without_lists(text, "processes", 3);  // the samples
      auto run = run_in(summary);
      // A copy of a run says nothing new, and would look like agreement.
      const bool is_copy =
          run && !run->date.empty() && !seen.insert(std::hash<std::string>()(summary)).second;
      if (run && !is_copy) reader.add(name, std::move(*run));
    } catch (const std::runtime_error& error) {
      findings.push_back({"damaged", Severity::warning,
                          fmt::format("'{}' is passed over: {}", name.string(), error.what())});
    }
  }
  if (!reader.archive.runs.empty()) return std::move(reader.archive);
  throw std::invalid_argument(fmt::format(
      "there is no run below '{}'{}; `harness run SUITE --report history={}` files one there",
      folder.string(), findings.empty() ? "" : " that can be read, and " + findings.front().message,
      folder.string()));
}

}  // namespace harness::history
