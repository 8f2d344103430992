#include "html/findings.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "html/pages.hpp"

namespace harness::reporters::html {
namespace {

Html note(const Note& one) {
  Html heading = tag("span.badge." + one.tone, one.kind);
  if (!one.check.empty()) heading += Html{" ", tag("b", one.check)};
  if (const auto& [name, index] = one.subject; !name.empty())
    heading += Html{" ", tag("a", {{"href", '#' + anchor_of(index)}}, name)};
  Html all{tag("div", heading), tag("p", std::string(base::trim(one.message)))};
  if (const std::string output(base::trim(one.output)); !output.empty())
    all += tag("pre", {{"title", "The end of its standard error"}}, output);
  return tag("div.note", all);
}

}  // namespace

Html note_list(const std::vector<Note>& notes) {
  Html all;
  for (const Note& one : notes) all += tag("div.notes." + one.tone, note(one));
  return all;
}

Html digest(std::vector<Note> notes) {
  constexpr std::size_t fewest_groups = 4;
  constexpr std::size_t most_groups = 10;
  constexpr std::size_t urgent_shown = 3;
  const std::vector<std::vector<Note>> groups = grouped(std::move(notes));
  std::vector<Html> blocks;
  std::size_t urgent = 0;
  for (const std::vector<Note>& group : groups) {
    const Note& first = group.front();
    urgent += first.is_urgent() ? 1 : 0;
    std::vector<Html> members(group.size());
    std::ranges::transform(group, members.begin(), note);
    blocks.push_back(tag("div.notes." + first.tone,
                         first_few(members, first.is_urgent() ? urgent_shown : 1, "like this")));
  }
  const std::size_t shown = std::clamp(urgent + 1, fewest_groups, most_groups);
  std::string hidden;
  for (std::size_t i = shown; i < std::min(groups.size(), shown + most_groups); ++i) {
    const Note& first = groups[i].front();
    hidden += (hidden.empty() ? "" : ", ") + (first.check.empty() ? first.kind : first.check);
  }
  if (groups.size() > shown + most_groups) hidden += "…";
  return blocks.empty() ? Html() : first_few(blocks, shown, '(' + hidden + ')');
}

}  // namespace harness::reporters::html
