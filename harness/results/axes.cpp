#include "results/axes.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "results/units.hpp"

namespace harness::results {
namespace {

std::optional<double> number_in(std::string_view text) {
  if (const auto whole = base::parse_int(text)) return static_cast<double>(*whole);
  if (const auto real = base::parse_float(text)) return real;
  if (const auto time = parse_duration(text)) return time->count();
  if (const auto size = parse_bytes(text)) return static_cast<double>(size->count);
  return std::nullopt;
}

}  // namespace

std::vector<Axis> axes_of(std::string_view id) {
  std::vector<Axis> axes;
  for (std::size_t begin = id.find('/'); begin < id.size();) {
    const std::size_t end = std::min(id.find('/', begin + 1), id.size());
    const std::string part(id.substr(begin + 1, end - begin - 1));
    if (const std::size_t equals = part.find('='); equals != std::string::npos && equals > 0) {
      const std::string text = part.substr(equals + 1);
      axes.push_back({part.substr(0, equals), text, number_in(text), begin, end});
    } else if (!axes.empty() && axes.back().name == "rate" && parse_duration('1' + part)) {
      const Seconds unit = parse_duration('1' + part).value_or(Seconds(1));
      Axis& rate = axes.back();
      rate = {rate.name, rate.value + '/' + part, rate.number.value_or(0) / unit.count(),
              rate.begin, end};
    } else if (!axes.empty() && !axes.back().number) {
      axes.back().value += '/' + part;
      axes.back().end = end;
    }
    begin = end;
  }
  return axes;
}

}  // namespace harness::results
