#include "trace/recording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <fstream>
#include <map>
#include <optional>
#include <thread>
#include <vector>

#include "base/encoding.hpp"
#include "base/json.hpp"

namespace harness::reporters {
namespace {

using Clock = std::chrono::steady_clock;  // the same in every process of a machine
using Microseconds = std::chrono::duration<double, std::micro>;

struct Slice {
  char mark;
  const char* category;
  std::string name;
  std::size_t track;
  Microseconds start;
  std::optional<Microseconds> end;
  std::optional<std::int64_t> number;
  value::Map details;
};

Microseconds now() { return Clock::now().time_since_epoch(); }

// Names are cut, so that a bound on the events bounds the file.
value::Value text(const std::string& theirs) { return base::only_utf8(theirs.substr(0, 300)); }

std::string thread_name() {
  std::array<char, 64> name{};
  ::pthread_getname_np(::pthread_self(), name.data(), name.size());
  return name.data();
}

class Recording {
 public:
  explicit Recording(std::uint64_t stage_events) : stage_events_(stage_events) {
    threads_[std::this_thread::get_id()].track = add_track("main");
  }

  void begin(const char* category, const Event& event) {
    const bool is_stage = event.kind == EventKind::stage_begin && !event.number;
    Thread& thread = this_thread();
    const bool is_kept = add(category, event, thread.track, is_stage);
    thread.open.push_back(is_kept ? std::optional(slices_.size() - 1) : std::nullopt);
    if (is_kept) slices_.back().start = now();
  }

  void end() {
    const Microseconds time = now();
    Thread& thread = this_thread();
    if (thread.open.empty()) return;
    if (const auto slice = thread.open.back()) slices_[*slice].end = time;
    thread.open.pop_back();
  }

  void add_span(const Event& event) { add_finished("range", event, event.scope); }

  // On a track of its own, since it may have begun before a range that is open now.
  void add_compilation(const Event& event) {
    if (!add_finished("compile", event, "compilations")) return;
    std::vector<std::vector<std::int64_t>> shapes;
    shapes.reserve(event.inputs.size());
    for (const Tensor& input : event.inputs) shapes.push_back(input.shape);
    slices_.back().details = {{"of", text(event.scope)},
                              {"cause", text(event.cause)},
                              {"shapes", text(fmt::to_string(fmt::join(shapes, ", ")))}};
  }

  void write(std::ostream& out, const std::string& case_id) const {
    const auto name = [&](const char* what, std::size_t track, const std::string& as) {
      out << always << line_of({{"ph", "M"}, {"name", what}}, track, {{"name", text(as)}});
    };
    name("process_name", 0, case_id);
    for (std::size_t track = 0; track < tracks_.size(); ++track)
      name("thread_name", track, tracks_[track]);
    const Microseconds last = now();
    for (const Slice& slice : slices_) {
      value::Map details = slice.details;
      if (slice.number) details.push_back({"number", *slice.number});
      const double start = whole_nanoseconds(slice.start);
      const double length = whole_nanoseconds(slice.end.value_or(last) - Microseconds(start));
      out << slice.mark
          << line_of({{"ph", "X"},
                      {"name", text(slice.name)},
                      {"cat", slice.category},
                      {"ts", start},
                      {"dur", length}},
                     slice.track, details);
    }
    out << fmt::format("{}{}\n", dropped_mark, dropped_);  // a stream would follow the locale
  }

 private:
  struct Thread {
    std::size_t track = 0;
    std::vector<std::optional<std::size_t>> open;  // slices; nothing for one that was dropped
  };

  static double whole_nanoseconds(Microseconds time) {
    return std::round(time.count() * 1000) / 1000;
  }

  [[nodiscard]] std::string line_of(value::Map event, std::size_t track, value::Map details) const {
    // Perfetto takes a thread's id to be unique over the processes.
    const std::int64_t thread = process_ + (static_cast<std::int64_t>(track % 512) << 22);
    event.insert(event.end(), {{"pid", process_}, {"tid", thread}});
    if (!details.empty()) event.push_back({"args", std::move(details)});
    return value::to_json(event) + '\n';
  }

  std::size_t add_track(const std::string& name) {
    tracks_.push_back(name);
    return tracks_.size() - 1;
  }

  Thread& this_thread() {
    const auto [entry, is_new] = threads_.try_emplace(std::this_thread::get_id());
    if (is_new)
      entry->second.track = add_track(fmt::format("{} {}", thread_name(), threads_.size() - 1));
    return entry->second;
  }

  bool add(const char* category, const Event& event, std::size_t track, bool is_stage = false) {
    const auto stage = static_cast<std::size_t>(position().stage);
    if (!is_stage && counts_.at(stage)++ >= stage_events_) {
      ++dropped_;
      return false;
    }
    slices_.push_back({.mark = is_stage ? always : static_cast<char>('0' + stage),
                       .category = category,
                       .name = event.name,
                       .track = track,
                       .number = event.number});
    return true;
  }

  bool add_finished(const char* category, const Event& event, const std::string& track) {
    const Microseconds end = event.kind == EventKind::span ? Microseconds(event.ended) : now();
    const auto [entry, is_new] = named_tracks_.try_emplace(track);
    if (is_new) entry->second = add_track(track);
    if (!add(category, event, entry->second)) return false;
    slices_.back().start = end - event.duration;
    slices_.back().end = end;
    return true;
  }

  std::uint64_t stage_events_;
  std::int64_t process_ = ::getpid();
  std::vector<Slice> slices_;
  std::vector<std::string> tracks_;
  std::map<std::thread::id, Thread> threads_;
  std::map<std::string, std::size_t> named_tracks_;
  std::array<std::uint64_t, stage_count> counts_{};
  std::uint64_t dropped_ = 0;
};

}  // namespace

void record_process(Check& tracer) {
  namespace fs = std::filesystem;
  Recording recording(tracer.param<std::uint64_t>("stage_events"));
  tracer.on(EventKind::stage_begin, [&](const Event& event) { recording.begin("stage", event); });
  tracer.on(EventKind::range_begin, [&](const Event& event) { recording.begin("range", event); });
  for (const EventKind end : {EventKind::stage_end, EventKind::range_end})
    tracer.on(end, [&](const Event& /*event*/) { recording.end(); });
  tracer.on(EventKind::span, [&](const Event& event) { recording.add_span(event); });
  tracer.on(EventKind::compile, [&](const Event& event) { recording.add_compilation(event); });
  tracer.watch();

  fs::create_directories(tracer.spool());
  const fs::path file = tracer.spool() / fmt::format("{:020.0f}-{}", now().count(), ::getpid());
  std::ofstream out(file);
  recording.write(out, tracer.case_id());
  // The measurement is sound all the same.
  if (!out.flush()) tracer.finding(Severity::warning, "can't write its events to " + file.string());
}

}  // namespace harness::reporters
