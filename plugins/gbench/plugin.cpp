// Runs programs built with Google Benchmark as they are, with each of their benchmarks as a case.
#include <fcntl.h>
#include <fmt/format.h>
#include <harness/plugin.hpp>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <set>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "program/program.hpp"
#include "results/google_benchmark_json.hpp"

HARNESS_PLUGIN("gbench", HARNESS_VERSION);

namespace harness::gbench {
namespace {

namespace fs = std::filesystem;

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

// The user's arguments come first, so that ours win.
std::vector<std::string> command_of(const Context& context, const std::vector<std::string>& flags) {
  auto words = context.param<std::vector<std::string>>("args");
  words.insert(words.begin(), context.path("executable"));
  words.insert(words.end(), flags.begin(), flags.end());
  return words;
}

// A pattern for that name alone. Builds use either POSIX's or the standard library's extended
// syntax, and both take these forms.
std::string exactly(const std::string& name) {
  std::string pattern = "^";
  for (const char c : name) {
    if (c == '^' || c == '\\') {
      pattern += {'\\', c};
    } else if (std::string_view(".[]{}()*+?|$").find(c) != std::string_view::npos) {
      pattern += {'[', c, ']'};
    } else {
      pattern += c;
    }
  }
  return pattern + '$';
}

void list_benchmarks(Expansion& expansion) {
  if (expansion.has("benchmark")) return;
  const ScratchFile listing;
  programs::run(
      command_of(expansion, {"--benchmark_filter=" + expansion.param<std::string>("filter"),
                             "--benchmark_list_tests=true"}),
      listing.path());
  std::set<std::string> seen;
  for (const std::string& name : base::split(listing.read(), '\n')) {
    if (!name.empty() && seen.insert(name).second) expansion.add_case(name, {{"benchmark", name}});
  }
  if (seen.empty()) throw Error("the program lists no benchmark; check 'executable' and 'filter'");
}

results::Case run_once(const std::vector<std::string>& command, const ScratchFile& report,
                       const std::string& name) {
  programs::run(command);
  // It exits with 0 whatever happened, so the report has to be read for errors.
  const auto run = results::read_google_benchmark_json(base::only_utf8(report.read()));
  if (run) {
    const auto found = std::ranges::find(run->cases, name, &results::Case::id);
    if (found != run->cases.end()) return *found;
  }
  throw Error(fmt::format("the program reported no benchmark '{}'", name));
}

void run(State& state) {
  const auto name = state.param<std::string>("benchmark");
  const ScratchFile report;
  // A bare number is the one form of the time that versions before and after 1.8 both take.
  const std::vector<std::string> command =
      command_of(state, {"--benchmark_filter=" + exactly(name),
                         fmt::format("--benchmark_min_time={}", state.param<double>("min_time")),
                         "--benchmark_out=" + report.path(), "--benchmark_out_format=json"});
  state.measure([&] {
    const results::Case result = run_once(command, report, name);
    if (result.status == results::Status::skipped) state.skip(result.message);
    if (result.status != results::Status::ok) throw Error(result.message);
    for (const results::Process& repetition : result.processes) {
      state.report_time(
          Seconds(repetition.samples.front() * static_cast<double>(repetition.iterations)),
          repetition.iterations);
    }
    state.counter("cpu_time", result.cpu_time.value_or(Seconds(0)).count(), "s", Better::lower);
    for (const auto& [counter, number] : result.counters) {
      const auto info = result.counter_info.find(counter);
      const bool is_rate = info != result.counter_info.end();
      state.counter(counter, number, is_rate ? info->second.unit : "",
                    is_rate ? Better::higher : Better::neither);
    }
  });
}

}  // namespace

// Each call is a fresh process that calibrates and warms itself.
HARNESS_BENCHMARK(run)
    .help("Each benchmark of a program built with Google Benchmark 1.7 or later")
    .required<fs::path>("executable", "The program")
    .param("filter", "all", "Which of its benchmarks, as for --benchmark_filter")
    .optional<std::string>("benchmark", "Just this one, by its full name")
    .param("min_time", 0.1, "Seconds for which it repeats a benchmark")
    .at_least(0)
    .param("args", std::vector<std::string>{}, "More arguments for it")
    .measure("warmup", "0")
    .measure("iterations", "1")
    .measure("samples", "1")
    .expand(list_benchmarks);

}  // namespace harness::gbench
