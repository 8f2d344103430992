#include "revisions/build_record.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <set>

#include "base/files.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "platform/preload.hpp"

namespace harness::revisions {
namespace {

namespace fs = std::filesystem;

constexpr const char* inputs_variable = "HARNESS_BUILD_INPUTS";

// As GCC and the linkers read @FILE: words apart by white space, with quotes and backslashes.
void add_expanded(const std::string& word, Words& words, int depth = 0) {
  constexpr int max_depth = 8;
  if (!word.starts_with('@') || depth == max_depth || !fs::is_regular_file(word.substr(1)))
    return words.push_back(word);
  std::optional<std::string> next;
  char quote = 0;
  bool is_escaped = false;
  for (const char c : base::read_file(word.substr(1)) + '\n') {
    if (!is_escaped && quote == 0 && (c == ' ' || (c >= '\t' && c <= '\r'))) {
      if (next) add_expanded(*next, words, depth + 1);
      next.reset();
      continue;
    }
    if (!next) next.emplace();
    const bool is_literal = std::exchange(is_escaped, !is_escaped && c == '\\');
    if (!is_literal && (c == quote || (quote == 0 && (c == '"' || c == '\'')))) {
      quote = quote == 0 ? c : '\0';
    } else if (!is_escaped) {
      *next += c;
    }
  }
}

// A compiler removes its temporary objects after the link, and make its intermediate ones.
std::string kept(const fs::path& object, const fs::path& folder) {
  fs::create_directories(folder);
  const fs::path copy = folder / object.filename();  // its name may go into the symbol table
  std::error_code elsewhere;
  fs::create_hard_link(fs::canonical(object), copy, elsewhere);
  if (elsewhere) fs::copy_file(object, copy);
  return copy;
}

}  // namespace

BuildRecord::BuildRecord(fs::path folder, const host::Installation& installation)
    : folder_(std::move(folder)) {
  fs::create_directories(folder_);
  base::write_file(folder_ / "inputs", "");
  started_ = fs::last_write_time(folder_ / "inputs");
  if (fs::exists(installation.build_recorder()))  // only Linux has it
    recorder_ = base::open_file(installation.build_recorder(), O_RDONLY);
}

std::map<std::string, std::string> BuildRecord::variables() const {
  if (!recorder_.is_open()) return {};
  auto env = platform::with_preloaded({}, recorder_);
  env[inputs_variable] = folder_ / "inputs";
  env["HARNESS_BUILD_RECORDER"] = base::executable_path();
  // Clang has no cc1 program, but edits its command line as this says.
  env["CCC_OVERRIDE_OPTIONS"] = "# ^-ffunction-sections ^-Qunused-arguments " +
                                platform::variable({}, "CCC_OVERRIDE_OPTIONS");
  // A compiler cache doesn't see the flag, so these objects must stay apart from the user's own.
  for (const char* name : {"CCACHE_NAMESPACE", "SCCACHE_C_CUSTOM_CACHE_BUSTER"})
    env[name] = platform::variable({}, name) + "harness-sections";
  // Setting these would defeat a Makefile's `CFLAGS ?= -O2`.
  for (const char* name : {"CFLAGS", "CXXFLAGS"}) {
    if (std::getenv(name) != nullptr)
      env[name] = platform::variable({}, name) + " -ffunction-sections";
  }
  return env;
}

std::map<std::string, std::string> BuildRecord::take_inputs(const fs::path& own) const {
  const Words listed = base::split(base::read_file(folder_ / "inputs"), '\0');
  fs::remove(folder_ / "inputs");
  const auto is_passing = [&](const fs::path& file) {
    // A compiler cache's entries are touched by other builds, and its counters rewritten.
    const std::string& name = file.native();
    return base::is_within(file, own) || file == base::executable_path() ||
           name.starts_with("/proc/") || name.starts_with("/sys/") ||
           name.find("ccache/") != std::string::npos;
  };
  std::map<std::string, std::string> inputs;
  for (const std::string& file : std::set(listed.begin(), listed.end())) {
    std::error_code gone;
    const auto written = fs::last_write_time(file, gone);
    const bool is_output = written >= started_ && written <= fs::file_time_type::clock::now();
    if (!gone && !is_output && !is_passing(file)) inputs[file] = base::file_stamp(file);
  }
  return inputs;
}

// The record is a list that zero bytes divide: the folder, the linker, the output, the variables,
// an empty item and the arguments. JSON couldn't hold a name that isn't UTF-8.
void record_link(const Words& words) {
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  const fs::path own = fs::path(platform::variable({}, inputs_variable)).parent_path() /
                       fmt::format("{:020}-{}", now, ::getpid());
  Words given;
  for (std::size_t i = 1; i < words.size(); ++i) add_expanded(words[i], given);
  const auto flag = std::ranges::find(given, "-o");
  const bool is_partial = std::ranges::count(given, "-r") > 0;
  if (!own.has_parent_path() || given.end() - flag < 2 || is_partial) return;
  const fs::path output = fs::weakly_canonical(fs::absolute(flag[1]));
  if (output.filename() == "conftest" || output.native().find("/CMakeFiles/") != std::string::npos)
    return;  // a test of the compiler
  given.erase(flag, flag + 2);

  Words record{fs::current_path(), fs::absolute(words.front()), output};
  for (const char* name : {"COLLECT_GCC", "COLLECT_GCC_OPTIONS", "COMPILER_PATH", "LD_LIBRARY_PATH",
                           "LD_RUN_PATH", "LIBRARY_PATH", "PATH"}) {
    if (const char* const text = std::getenv(name))
      record.push_back(fmt::format("{}={}", name, text));
  }
  record.emplace_back();
  for (const std::string& word : given) {
    const bool is_object = word.ends_with(".o") && fs::is_regular_file(word);
    record.push_back(is_object ? kept(word, own / std::to_string(record.size())) : word);
  }
  base::write_file(own.string() + ".link", fmt::to_string(fmt::join(record, std::string(1, '\0'))));
}

std::vector<Link> read_links(const fs::path& folder) {
  std::set<fs::path, std::greater<>> files;
  std::error_code none;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, none)) {
    if (entry.path().extension() == ".link") files.insert(entry);
  }
  std::vector<Link> links;
  for (const fs::path& file : files) {
    const Words items = base::split(base::read_file(file), '\0');
    const auto gap = std::ranges::find(items, "");
    if (gap == items.end() || gap - items.begin() < 3) continue;
    Link& link = links.emplace_back(Link{items[0], items[1], items[2], {}, {gap + 1, items.end()}});
    for (auto item = items.begin() + 3; item != gap; ++item)
      link.env[item->substr(0, item->find('='))] = item->substr(item->find('=') + 1);
  }
  // Under link-time optimization, the compiler that the linker runs gets its flags from this.
  for (Link& link : links) link.env["COLLECT_GCC_OPTIONS"] += " '-ffunction-sections'";
  return links;
}

}  // namespace harness::revisions
