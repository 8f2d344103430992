// What a live reporter hears while a run goes on.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "results/comparison.hpp"

namespace harness::results {

enum class UpdateKind : std::uint8_t {
  progress,  // a process of case `id` is about to start
  process,   // one has ended; sent only under -v
  finished,  // a case is finished
  written,   // the other reports are; sent only to a reporter that has the parameter `files`
};
constexpr auto names(UpdateKind) {
  return std::to_array<std::string_view>({"progress", "process", "finished", "written"});
}

struct Update {
  UpdateKind kind = UpdateKind::progress;
  std::string id;
  std::uint64_t round = 0;  // from 1
  std::uint64_t cases_finished = 0;
  std::uint64_t case_count = 0;
  Seconds elapsed{0};
  std::optional<Seconds> remaining;  // an estimate
  std::optional<Process> process;
  std::optional<Case> result;
  std::optional<Compared> compared;  // in place of that, when two sides are being compared
  std::optional<std::vector<std::string>> files;

  static void fields(auto& self, auto&& field) {
    field("kind", self.kind, value::required);
    field("id", self.id);
    field("round", self.round);
    field("cases_finished", self.cases_finished);
    field("case_count", self.case_count);
    field("elapsed", self.elapsed);
    field("remaining", self.remaining);
    field("process", self.process);
    field("case", self.result);
    field("compared", self.compared);
    field("files", self.files);
  }
};

}  // namespace harness::results
