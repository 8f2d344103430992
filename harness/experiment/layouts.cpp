#include "experiment/layouts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/paths.hpp"
#include "base/text.hpp"
#include "platform/elf.hpp"

namespace harness::experiment {
namespace {

namespace fs = std::filesystem;

constexpr const char* prebuilt =
    "the sides weren't relinked, as they are under --base-ref with a `build`";

// Its layout is then the same on both sides, and favours neither.
bool has_twin(const fs::path& file, const platform::Files& others) {
  return std::ranges::any_of(others, [&](const fs::path& other) {
    return other.filename() == file.filename() &&
           platform::loaded_bytes(other) == platform::loaded_bytes(file);
  });
}

}  // namespace

void LayoutPlan::describe(results::Compared& row, std::uint64_t rounds) const {
  if (!row.pairs || (fixed.empty() && relinked[0].empty() && relinked[1].empty())) return;
  row.layouts = fixed.empty() ? rounds : 1;
  const bool is_change =
      row.verdict == results::Verdict::slower || row.verdict == results::Verdict::faster;
  if (fixed.empty() || (fixed == prebuilt && !is_change)) return;
  row.findings.push_back(
      {"layout", fixed == prebuilt ? results::Severity::info : results::Severity::warning,
       "this covers one code layout, and where the linker put a hot loop can read as a change: " +
           fixed});
}

platform::Files named_programs(const suite::Case& spec, const fs::path& folder) {
  platform::Files programs;
  value::Value params = spec.benchmark.call.params;
  rewrite_text(params, [&](const std::string& text) {
    for (const std::string& word : base::split(text, ' ')) {
      if (word.find('/') != std::string::npos && platform::is_native_code(folder / word))
        programs.insert(fs::canonical(folder / word));
    }
    return text;
  });
  return programs;
}

LayoutPlan plan_layouts(const gate::Both<revisions::Relinker*>& relinkers,
                        const gate::Both<platform::Files>& loaded) {
  LayoutPlan plan;
  for (const std::size_t side : {0U, 1U}) {
    revisions::Relinker* const relinker = relinkers.at(side);
    const platform::Files& others = loaded.at(1 - side);
    for (const fs::path& file : loaded.at(side)) {
      if (others.contains(file) || !platform::is_native_code(file)) continue;
      if (relinker == nullptr) return {.fixed = prebuilt};
      // What only one side loads from elsewhere, such as a new dependency, is the user's as it is.
      if (!base::is_within(file, relinker->checkout()) || has_twin(file, others)) continue;
      if (const auto& why = relinker->why_not(file)) {
        plan.fixed = fmt::format("{} on the {} side can't be relinked, since {}",
                                 file.lexically_relative(relinker->checkout()).string(),
                                 gate::side_name(side), *why);
      } else {
        plan.relinked.at(side).push_back(file);
      }
    }
  }
  return plan;
}

}  // namespace harness::experiment
