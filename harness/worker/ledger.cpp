#include "worker/ledger.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "stats/summary.hpp"

namespace harness::worker {
namespace {

constexpr std::size_t max_findings = 200;
constexpr std::size_t max_message = 16384;

std::string bounded(std::string message) {
  return message.size() > max_message ? message.substr(0, max_message) + " [cut]"
                                      : std::move(message);
}

}  // namespace

void Ledger::end_with(results::Status status, std::string message) {
  const std::scoped_lock lock(mutex_);
  if (has_ended()) return;
  outcome_.status = status;
  outcome_.message = bounded(std::move(message));
}

bool Ledger::has_ended() const {
  const std::scoped_lock lock(mutex_);
  return outcome_.status != results::Status::ok;
}

std::optional<results::Finding> Ledger::add(results::Finding finding) {
  finding.message = bounded(std::move(finding.message));
  const std::scoped_lock lock(mutex_);
  if (std::ranges::count(outcome_.findings, finding) > 0) return std::nullopt;
  if (outcome_.findings.size() < max_findings)
    return outcome_.findings.emplace_back(std::move(finding));
  ++findings_dropped_;
  worst_dropped_ = std::max(worst_dropped_, finding.severity);
  return std::nullopt;
}

void Ledger::add(results::Section section) {
  for (const auto& row : section.rows) {
    if (row.size() != section.columns.size()) {
      throw std::runtime_error(fmt::format("the table '{}' has {} columns, but a row of {} cells",
                                           section.title, section.columns.size(), row.size()));
    }
  }
  const std::scoped_lock lock(mutex_);
  std::erase_if(outcome_.sections, [&](const auto& old) { return old.title == section.title; });
  outcome_.sections.push_back(std::move(section));
}

void Ledger::set_counter(const std::string& name, Counter counter) {
  const std::scoped_lock lock(mutex_);
  counters_[name] = std::move(counter);
}

void Ledger::mark_sample(std::string description) {
  const std::scoped_lock lock(mutex_);
  outcome_.sample_input = std::move(description);
}

void Ledger::set_library(const std::string& name, std::string version) {
  const std::scoped_lock lock(mutex_);
  if (!outcome_.libraries) outcome_.libraries.emplace();
  (*outcome_.libraries)[name] = std::move(version);
}

void Ledger::set_data(const std::string& name, value::Value data) {
  const std::scoped_lock lock(mutex_);
  if (!data_) data_.emplace();
  (*data_)[name] = std::move(data);
}

results::Outcome Ledger::close(results::Process measured) {
  const std::scoped_lock lock(mutex_);
  const bool timed = !measured.samples.empty();
  for (const auto& [name, counter] : counters_) {
    if (counter.per_second && !timed) continue;
    double number = counter.value;
    if (counter.per_second)
      number /= measured.service_time.value_or(Seconds(stats::median(measured.samples))).count();
    if (std::isfinite(number)) {
      measured.counters[name] = number;
      outcome_.counter_info[name] = counter.info;
    } else {
      add(results::Finding{
          "counter", results::Severity::warning,
          fmt::format("the counter '{}' was {}, so it is left out", name, number)});
    }
  }
  if (findings_dropped_ > 0) {
    outcome_.findings.push_back({"findings", worst_dropped_,
                                 fmt::format("{} more findings were dropped", findings_dropped_)});
  }
  measured.data = data_;
  outcome_.process = std::move(measured);
  return outcome_;
}

}  // namespace harness::worker
