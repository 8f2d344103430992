#include "platform/native_profiler.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ranges>
#include <stdexcept>
#include <system_error>

#include "base/files.hpp"
#include "base/text.hpp"
#include "platform/child.hpp"

namespace harness::platform {
namespace {

namespace fs = std::filesystem;

constexpr double wanted_samples = 2500;  // each holds a copy of the stack
constexpr Seconds longest_wait{60};

struct Frame {
  std::string function;
  std::string file;  // its name alone; empty for an inlined function
};

// "\t    1f2e3 solve (/usr/lib/libsolver.so)"
Frame frame_of(std::string_view line) {
  line = base::trim(line);
  line.remove_prefix(std::min(line.find(' '), line.size() - 1) + 1);
  const std::size_t end =
      std::min({line.find(" (/"), line.rfind(" (["), line.rfind(" (inlined)"), line.size()});
  Frame frame{std::string(line.substr(0, end))};
  if (const std::string_view place = line.substr(end); place.size() > 3 && place != " (inlined)")
    frame.file = fs::path(place.substr(2, place.size() - 3)).filename();
  if (frame.function == "[unknown]" && frame.file != "[unknown]")
    frame.function = fmt::format("[{}]", frame.file);
  return frame;
}

bool is_plumbing(const Frame& frame) {
  constexpr auto starts = std::to_array<std::string_view>(
      {"harness::State::", "harness::detail::", "guard<harness::", "repeat<", "_FUN", "operator()",
       "_start", "__libc_start", "[unknown]"});
  return std::ranges::any_of(starts, [&](auto start) { return frame.function.starts_with(start); });
}

bool is_library(const Frame& frame) {
  constexpr auto files = std::to_array<std::string_view>(
      {"libc.so", "libc-", "libm.so", "libm-", "libstdc++", "libc++", "libgcc_s", "libpthread",
       "ld-", "libbenchmark", "["});
  return frame.function.starts_with("std::") || frame.function.starts_with("__") ||
         std::ranges::any_of(files, [&](auto start) { return frame.file.starts_with(start); });
}

// `frames` go from the innermost outwards.
void add_sample(std::vector<Frame> frames, std::map<std::vector<std::string>, double>& counts,
                results::Profile& profile) {
  std::string file;  // an inlined function is in its caller's
  for (Frame& frame : frames | std::views::reverse)
    file = frame.file = frame.file.empty() ? file : frame.file;
  frames.erase(std::ranges::find(frames, "harness-worker", &Frame::file), frames.end());
  std::vector<std::string> names;
  for (const Frame& frame : frames | std::views::reverse) {
    // A body that was inlined into its loop has no other frame than that.
    if (is_plumbing(frame) && (&frame != &frames.front() || !names.empty())) continue;
    names.push_back(is_plumbing(frame) ? fmt::format("[{}]", frame.file) : frame.function);
    if (is_library(frame)) profile.frames[names.back()].is_library = true;
  }
  if (names.empty()) return;
  ++counts[names];
  profile.samples = profile.samples.value_or(0) + 1;
}

void expect_perf(const Guardian& guardian) {
  Captured tried;
  try {
    tried = run_captured({.command = {"perf", "stat", "-e", "cpu-clock:u", "true"}}, true,
                         longest_wait, guardian);
  } catch (const std::system_error&) {
    throw std::runtime_error(
        "native code is sampled by `perf`, which isn't on PATH; install linux-perf or linux-tools");
  }
  if (tried.exit && tried.exit->is_clean()) return;
  throw std::runtime_error(
      fmt::format("`perf` can't sample here. It needs kernel.perf_event_paranoid at 2 or less, and "
                  "in a container "
                  "the perf_event_open call. It said: {:.200}",
                  base::one_line(base::trim(tried.text))));
}

}  // namespace

NativeProfiler::NativeProfiler(const Guardian& guardian, Seconds length)
    : guardian_(guardian),
      frequency_(static_cast<int>(std::clamp(wanted_samples / length.count(), 10.0, 2500.0))) {
  expect_perf(guardian);
  std::string folder = fs::temp_directory_path() / "harness-profile-XXXXXX";
  if (::mkdtemp(folder.data()) == nullptr) base::throw_errno("can't make a folder like " + folder);
  folder_ = fs::absolute(folder);
  if (::mkfifo((folder_ / "control").c_str(), 0600) != 0)
    base::throw_errno("can't make a pipe in " + folder);
  control_ = base::open_file(folder_ / "control", O_RDWR);
}

NativeProfiler::~NativeProfiler() {
  std::error_code left;
  fs::remove_all(folder_, left);
}

// Stacks are unwound by their DWARF tables, since optimized code keeps no frame pointers.
std::vector<std::string> NativeProfiler::command() const {
  return {"perf",
          "record",
          "--quiet",
          "--event=cpu-clock:u",
          "--freq=" + std::to_string(frequency_),
          "--call-graph=dwarf",
          "--no-buildid",
          "--no-buildid-cache",
          "--no-bpf-event",
          "--delay=-1",
          "--control=fifo:" + (folder_ / "control").string(),
          "--output=" + (folder_ / "data").string(),
          "--"};
}

results::Profile NativeProfiler::read() const {
  const auto list = [&](const char* inlining, Seconds limit) {
    // It would otherwise ask servers on the network for symbols.
    return run_captured({.command = {"perf", "script", "--fields=ip,sym,dso", inlining,
                                     "--input=" + (folder_ / "data").string()},
                         .env = {{"DEBUGINFOD_URLS", ""}}},
                        false, limit, guardian_);
  };
  // Finding inlined functions can take minutes in a large library.
  Captured listed = list("--inline", Seconds(5));
  if (!listed.exit) listed = list("--no-inline", longest_wait);
  if (!listed.exit)
    throw std::runtime_error("`perf script` took more than a minute to read the samples");
  results::Profile profile = parse_perf_script(listed.text);
  if (!profile.samples) throw std::runtime_error("`perf` took no sample of the body");
  return profile;
}

results::Profile parse_perf_script(std::string_view text) {
  results::Profile profile{.kind = "function"};
  std::map<std::vector<std::string>, double> counts;
  std::vector<Frame> frames;
  for (const std::string& line : base::split(text, '\n')) {
    if (base::trim(line).empty()) {
      add_sample(std::exchange(frames, {}), counts, profile);
    } else {
      frames.push_back(frame_of(line));
    }
  }
  add_sample(std::move(frames), counts, profile);
  for (const auto& [names, count] : counts) profile.stacks.push_back({names, count});
  return profile;
}

}  // namespace harness::platform
