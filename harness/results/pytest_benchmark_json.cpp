#include "results/pytest_benchmark_json.hpp"

#include <algorithm>
#include <cmath>

namespace harness::results {
namespace {

using Samples = std::vector<double>;

// A test's rounds are cut into this many runs, which stand in for processes.
constexpr std::size_t max_runs = 10;

struct Statistics {
  Samples data;  // left out of saved files, unless --benchmark-save-data is given
  double q1 = 0, median = 0, q3 = 0, mean = 0, stddev = 0;
  std::uint64_t rounds = 1, iterations = 1;

  static void fields(auto& self, auto&& field) {
    field("data", self.data);
    field("q1", self.q1, value::required);
    field("median", self.median, value::required);
    field("q3", self.q3, value::required);
    field("mean", self.mean, value::required);
    field("stddev", self.stddev);
    field("rounds", self.rounds);
    field("iterations", self.iterations);
  }
};

struct Test {
  std::string id;
  Statistics statistics;

  static void fields(auto& self, auto&& field) {
    field("fullname", self.id, value::required);
    field("stats", self.statistics, value::required);
  }
};

struct Processor {
  std::string name;
  std::optional<int> count;

  static void fields(auto& self, auto&& field) {
    field("brand_raw", self.name);
    field("count", self.count);
  }
};

struct Host {
  std::string name, arch, python;
  Processor cpu;

  static void fields(auto& self, auto&& field) {
    field("node", self.name);
    field("machine", self.arch);
    field("python_version", self.python);
    field("cpu", self.cpu);
  }
};

struct Commit {
  std::string id;
  bool dirty = false;

  static void fields(auto& self, auto&& field) {
    field("id", self.id);
    field("dirty", self.dirty);
  }
};

struct File {
  std::string date;
  Host host;
  Commit commit;
  std::vector<Test> tests;

  static void fields(auto& self, auto&& field) {
    field("datetime", self.date);
    field("machine_info", self.host);
    field("commit_info", self.commit);
    field("benchmarks", self.tests, value::required);
  }
};

std::vector<Samples> runs_of(const Statistics& statistics) {
  const Samples& rounds = statistics.data;
  std::vector<Samples> runs(std::min(rounds.size(), max_runs));
  for (std::size_t i = 0; i < rounds.size(); ++i)
    runs[i * runs.size() / rounds.size()].push_back(rounds[i]);
  if (!runs.empty()) return runs;

  // With only a summary, each quartile stands for a run, which gives a wide interval. A run's third
  // sample leaves its median alone and sets its mean, so that stalls still count. The three means
  // are spread by the mean's own standard error too, or a single hiccup would look like a change.
  if (statistics.rounds < 3 || statistics.median <= 0) return {{statistics.mean}};
  const double spread = statistics.stddev * std::sqrt(3 / static_cast<double>(statistics.rounds));
  for (const auto& [quartile, side] :
       {std::pair(statistics.q1, -1), {statistics.median, 0}, {statistics.q3, 1}}) {
    const double mean = (statistics.mean * quartile / statistics.median) + (side * spread);
    runs.push_back({quartile, quartile, std::max(0.0, (3 * mean) - (2 * quartile))});
  }
  return runs;
}

}  // namespace

std::optional<Results> read_pytest_benchmark_json(std::string_view json) {
  if (json.find("\"machine_info\"") == std::string_view::npos ||
      json.find("\"commit_info\"") == std::string_view::npos) {
    return std::nullopt;
  }
  const value::Value tree = value::parse_json(value::with_nulls(json));
  if (tree.find("machine_info") == nullptr) return std::nullopt;

  const auto [date, host, commit, tests] = value::decode<File>(tree);
  Results results{.date = date,
                  .machine = {.host = host.name,
                              .arch = host.arch,
                              .cpu = host.cpu.name,
                              .cpus = host.cpu.count.value_or(0),
                              .libraries = {{"python", host.python}}}};
  // Outside a repository the id is a word, such as "unversioned".
  if (!commit.id.empty() && commit.id.find_first_not_of("0123456789abcdef") == std::string::npos)
    results.git = {commit.id, commit.dirty};
  for (const auto& [id, statistics] : tests) {
    Case& result = results.cases.emplace_back(Case{.id = id});
    for (Samples& run : runs_of(statistics)) {
      absorb(result, {.process = {.iterations = std::max<std::uint64_t>(statistics.iterations, 1),
                                  .samples = std::move(run)}});
    }
    summarize(result);
    result.peak_memory.reset();  // it isn't in the file
  }
  return results;
}

}  // namespace harness::results
