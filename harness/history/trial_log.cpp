#include "history/trial_log.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <stdexcept>

#include "base/files.hpp"
#include "base/log.hpp"
#include "base/text.hpp"

namespace harness::history {
namespace {

// A line of the file.
struct LoggedTrial {
  std::string settings;
  Trial trial;
  results::Comparison comparison;

  static void fields(auto& self, auto&& field) {
    field("settings", self.settings, value::required);
    field("trial", self.trial, value::required);
    field("comparison", self.comparison, value::required);
    field("cases", self.comparison.cases, value::required);
  }
};

std::filesystem::path ready(std::filesystem::path file) {
  base::prepare_to_write(file);
  return file;
}

}  // namespace

TrialLog::TrialLog(std::filesystem::path file, std::string settings, bool resumes)
    : file_(ready(std::move(file))), claim_(file_), settings_(std::move(settings)) {
  if (!claim_.is_held()) {
    throw std::runtime_error(
        fmt::format("another bisection is using '{}'; wait for it, or give this one another --out",
                    file_.string()));
  }
  if (resumes) {
    read();
  } else if (exists(file_)) {
    rename(file_, file_.string() + ".old");
  }
}

void TrialLog::read() {
  std::size_t others = 0;
  for (const std::string& line : base::split(base::read_file_or_empty(file_), '\n')) {
    try {
      auto logged = value::decode_json<LoggedTrial>(line);
      if (logged.settings == settings_) {
        comparisons_[value::encode_json(logged.trial)] = std::move(logged.comparison);
      } else {
        ++others;
      }
    } catch (const value::FormatError&) {  // NOLINT(bugprone-empty-catch): it was cut short
    }
  }
  base::log(base::Level::info,
            fmt::format("resuming: the journal has {} of this bisection's comparisons{}",
                        comparisons_.size(),
                        others > 0 ? ", and some with other options or from another machine" : ""));
}

const results::Comparison* TrialLog::find(const Trial& trial) const {
  const auto found = comparisons_.find(value::encode_json(trial));
  return found == comparisons_.end() ? nullptr : &found->second;
}

const results::Comparison& TrialLog::add(const Trial& trial, results::Comparison comparison) {
  comparison.before.loaded = comparison.after.loaded = std::nullopt;
  for (results::Compared& row : comparison.cases) row.flame_graph.reset();
  // The newline comes first, so that it ends a line that was cut short.
  base::write_all(base::open_file(file_, O_WRONLY | O_CREAT | O_APPEND).number(),
                  '\n' + value::encode_json(LoggedTrial{settings_, trial, comparison}));
  return comparisons_[value::encode_json(trial)] = std::move(comparison);
}

}  // namespace harness::history
