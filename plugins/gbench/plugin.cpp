// Runs programs built with Google Benchmark as they are, with each of their benchmarks as a case.
#include <fcntl.h>
#include <fmt/format.h>
#include <harness/detail/google_benchmark.hpp>
#include <harness/plugin.hpp>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <map>

#include "base/encoding.hpp"
#include "listing.hpp"
#include "program/program.hpp"
#include "results/google_benchmark_json.hpp"

HARNESS_PLUGIN("gbench", HARNESS_VERSION);

namespace harness::gbench {
namespace {

namespace fs = std::filesystem;
namespace shared = detail::google_benchmark;

// A killed worker can't remove a file, so where /proc offers another way to it, it has no name.
class ScratchFile {
 public:
  ScratchFile()
      : path_(fs::temp_directory_path() / "harness-gbench-XXXXXX"),
        descriptor_(::mkostemp(path_.data(), O_CLOEXEC)) {
    if (descriptor_ < 0)
      throw Error("can't make a file like " + path_ + "; set TMPDIR to a writable folder");
    std::string link = fmt::format("/proc/{}/fd/{}", ::getpid(), descriptor_);
    std::error_code no_proc;
    if (fs::equivalent(link, path_, no_proc) && ::unlink(path_.c_str()) == 0) {
      path_ = std::move(link);
      has_name_ = false;
    }
  }
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() {
    if (has_name_) ::unlink(path_.c_str());
    ::close(descriptor_);
  }

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string read() const {
    std::ifstream file(path_, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

 private:
  std::string path_;
  int descriptor_;
  bool has_name_ = true;
};

// The library takes its flags' defaults from these. Other BENCHMARK_* variables are the program's
// own.
std::vector<std::string> library_variables() {
  std::vector<std::string> names;
  for (const char* flag : {"COLOR", "CONTEXT", "COUNTERS_TABULAR", "DISPLAY_AGGREGATES_ONLY",
                           "DRY_RUN", "ENABLE_RANDOM_INTERLEAVING", "FILTER", "FORMAT",
                           "LIST_TESTS", "MIN_TIME", "MIN_WARMUP_TIME", "OUT", "OUT_FORMAT",
                           "PERF_COUNTERS", "REPETITIONS", "REPORT_AGGREGATES_ONLY", "TIME_UNIT"}) {
    names.push_back(std::string("BENCHMARK_") + flag);
  }
  return names;
}

// Only the console's table says what kind a counter is, as in "hits=1.5k/s" and "latency=20us".
shared::Counter counter_of(const std::string& name, double value, std::string_view table) {
  std::string_view shown;
  if (const std::size_t at = table.find(' ' + name + '='); at != std::string_view::npos) {
    shown = table.substr(at + name.size() + 2);
    shown = shown.substr(0, shown.find_first_of(" \n"));
  }
  return shared::counter_of(name, value, shown.ends_with('s') || name.ends_with("_per_second"),
                            shown.ends_with('s') && !shown.ends_with("/s"));
}

shared::Run run_of(const results::GoogleBenchmarkFile::Benchmark& benchmark,
                   std::string_view table) {
  shared::Run run{benchmark.name, benchmark.error, benchmark.skip_reason};
  auto rows = benchmark.repetitions;
  if (rows.empty() && benchmark.mean) rows = {*benchmark.mean};
  std::map<std::string, std::vector<double>> counters;
  for (const auto& row : rows) {
    run.repetitions.push_back({row.time, row.cpu_time, row.iterations});
    run.label = row.label;
    for (const auto& [name, number] : row.counters) counters[name].push_back(number);
  }
  for (const auto& [name, numbers] : counters) {
    // The harness warns of a NaN.
    const auto nan = std::ranges::find_if(numbers, [](double one) { return std::isnan(one); });
    run.counters[name] =
        counter_of(name, nan == numbers.end() ? stats::median(numbers) : *nan, table);
  }
  return run;
}

class Program final : public shared::Library {
 public:
  explicit Program(const Context& context)
      : words_(context.param<std::vector<std::string>>("args")) {
    words_.insert(words_.begin(), context.path("executable"));
  }

  std::vector<std::string> list(const std::string& filter) override {
    const auto listing = [&](const std::string& wanted, bool is_quiet) {
      start({"--benchmark_filter=" + wanted, "--benchmark_list_tests=true", "--benchmark_out="},
            is_quiet);
    };
    listing(filter, false);
    const std::string all = output_.read();
    try {
      listing("^$", true);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a main() may fail if nothing matches
    }
    return names_in(all, output_.read());
  }

  // Versions before 1.8 take no number of iterations. A bare number is a time to all of them.
  shared::Output run(const std::string& filter, const shared::Length& length) override {
    if (length.iterations > 0) {
      try {
        auto output = run_for(fmt::format("{}x", length.iterations), filter, length.repetitions);
        if (!output.runs.empty()) return output;
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): any other failure comes again
      }
    }
    return run_for(fmt::to_string(length.min_time.count()), filter, length.repetitions);
  }

 private:
  shared::Output run_for(const std::string& least, const std::string& filter,
                         std::optional<int> repetitions) {
    std::vector<std::string> flags{"--benchmark_filter=" + filter, "--benchmark_min_time=" + least,
                                   "--benchmark_enable_random_interleaving=false",
                                   "--benchmark_out=" + report_.path(),
                                   "--benchmark_out_format=json"};
    if (repetitions) flags.push_back(fmt::format("--benchmark_repetitions={}", *repetitions));
    shared::Output output{.usage = start(flags)};
    // It exits with 0 whatever happened, so the report has to be read for errors.
    const auto file = results::parse_google_benchmark_json(base::only_utf8(report_.read()));
    if (!file) return output;
    const std::string table = output_.read();
    for (const auto& benchmark : file->benchmarks) output.runs.push_back(run_of(benchmark, table));
    for (const auto& [family, big_o, coefficient, cpu_coefficient, rms] : file->fits)
      output.fits.push_back({family, big_o, coefficient, cpu_coefficient, rms});
    return output;
  }

  // The user's arguments come first, so that ours win.
  Usage start(const std::vector<std::string>& flags, bool is_quiet = false) {
    programs::Program program{words_, output_.path(), library_variables(), is_quiet};
    program.words.insert(program.words.end(), flags.begin(), flags.end());
    program.words.insert(program.words.end(),
                         {"--benchmark_format=console", "--benchmark_color=false",
                          "--benchmark_counters_tabular=false"});
    return programs::run(program, true);
  }

  std::vector<std::string> words_;
  ScratchFile output_, report_;
};

void list_benchmarks(Expansion& expansion) {
  Program program(expansion);
  shared::add_cases(expansion, program);
}

void run(State& state) {
  Program program(state);
  shared::measure(state, program);
}

}  // namespace

// Each call is a fresh process that calibrates and warms itself.
HARNESS_BENCHMARK(run)
    .help("Each benchmark of a program built with Google Benchmark 1.7 or later")
    .required<fs::path>("executable", "The program")
    .with(shared::common_parameters)
    .expand(list_benchmarks);

}  // namespace harness::gbench
