#include "listing.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace harness::gbench {
namespace {

std::size_t shared_start(const std::string& one, const std::string& other) {
  return static_cast<std::size_t>(std::ranges::mismatch(one, other).in1 - one.begin());
}

}  // namespace

std::vector<std::string> names_in(const std::string& listing, const std::string& banner) {
  const std::vector<std::string> lines = base::split(listing, '\n');
  const std::vector<std::string> others = base::split(banner, '\n');
  if (lines.size() <= others.size()) return {};
  const std::size_t count = lines.size() - others.size();

  // The names start wherever that leaves the rest most like the banner.
  std::size_t first = 0;
  std::size_t best = 0;
  for (std::size_t start = 0; start < others.size(); ++start) {
    std::size_t alike = 0;
    for (std::size_t i = 0; i < others.size(); ++i)
      alike += shared_start(others[i], lines[i < start ? i : i + count]);
    if (alike >= best) std::tie(first, best) = std::pair(start, alike);
  }
  const auto begin = lines.begin() + static_cast<std::ptrdiff_t>(first);
  std::vector<std::string> names(begin, begin + static_cast<std::ptrdiff_t>(count));
  // Text with no line end of its own stands before the first name.
  const std::string& joined = others[first];
  const std::string& after = lines[first + count];
  if (joined.size() > after.size() && joined.ends_with(after)) {
    const std::string start = joined.substr(0, joined.size() - after.size());
    if (names.front().starts_with(start)) names.front().erase(0, start.size());
  }
  return names;
}

}  // namespace harness::gbench
