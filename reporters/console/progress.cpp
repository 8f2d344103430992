#include "console/progress.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/text.hpp"
#include "support/verdicts.hpp"

namespace harness::reporters {
namespace {

using base::one_line;

std::string clock_text(Seconds time) {
  const auto seconds = static_cast<long>(std::ceil(time.count()));
  if (seconds < 3600) return fmt::format("{}:{:02}", seconds / 60, seconds % 60);
  return fmt::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

// A line that wrapped couldn't be erased.
std::string cut_to(std::string text, std::size_t columns) {
  while (display_width(text) > columns) {
    while ((static_cast<unsigned char>(text.back()) & 0xc0U) == 0x80) text.pop_back();
    text.pop_back();
  }
  return text;
}

std::string bar(const results::Update& update, const Style& style) {
  constexpr int cells = 20;
  const double done = update.remaining ? update.elapsed / (update.elapsed + *update.remaining) : 0;
  std::string line;
  for (int cell = 0; cell < cells; ++cell)
    line += cell < static_cast<int>(done * cells) ? "█" : "░";
  line += fmt::format(" {:3.0f}%  ETA {}  round {}  {}", 100 * done,
                      update.remaining ? clock_text(*update.remaining) : "-:--", update.round,
                      one_line(update.id.substr(0, 4 * std::size_t{style.columns})));
  return style.paint(Ink::cyan, cut_to(line, style.columns - 1));
}

std::string sample_lines(const results::Update& update, const results::Process& process) {
  std::string lines;
  std::size_t number = 0;
  for (const double sample : process.samples) {
    lines += fmt::format("{}  process {}  sample {}: {}\n", one_line(update.id), update.round,
                         ++number, results::format(Seconds(sample)));
  }
  return lines;
}

std::string finished_line(const results::Update& update, const std::string& label,
                          const std::string& outcome) {
  const std::string count = std::to_string(update.case_count);
  return fmt::format("[{:>{}}/{}] {}: {}\n", update.cases_finished, count.size(), count,
                     one_line(label), outcome);
}

std::string lines_for(const results::Update& update, const Style& style) {
  if (update.process) return sample_lines(update, *update.process);
  if (!style.details) return "";
  if (const auto& result = update.result) {
    return finished_line(update, case_label(*result),
                         style.paint(ink_of(result->status), headline(*result)));
  }
  const auto& compared = update.compared;
  if (!compared) return "";
  const std::string change = change_text(*compared);
  return finished_line(update, compared_label(*compared),
                       style.paint(ink_of(*compared), verdict_text(*compared) +
                                                          (change.empty() ? "" : ", " + change)));
}

constexpr const char* erase_line = "\r\x1b[K";

}  // namespace

std::string Progress::text_for(const results::Update& update) {
  constexpr Seconds longest_silence{60};  // some CI services end a job that prints nothing
  std::string lines = lines_for(update, style_);
  if (lines.empty() && style_.columns == 0 && update.elapsed - last_line_at_ >= longest_silence) {
    lines = fmt::format("{} of {} cases finished after {}, with about {} left\n",
                        update.cases_finished, update.case_count, clock_text(update.elapsed),
                        clock_text(update.remaining.value_or(Seconds(0))));
  }
  if (!lines.empty()) {
    has_lines_ = true;
    last_line_at_ = update.elapsed;
  }
  has_bar_ = style_.columns > 0;
  return has_bar_ ? erase_line + (lines.empty() ? bar(update, style_) : lines) : lines;
}

std::string Progress::end() const {
  return std::string(has_bar_ ? erase_line : "") + (has_lines_ ? "\n" : "");
}

}  // namespace harness::reporters
