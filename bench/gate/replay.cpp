// Replays recorded pairs of identical code through the stopping rule of `ab`:
//
//   gate-replay PAIRS.json THRESHOLD SECONDS_A_PAIR
//
// A gate starts at each pair, and once more with the sides swapped. It goes on in the recorded
// order, from the start again after the end. It prints how many gates there were, and how many
// failed.
#include <fmt/format.h>

#include <span>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "gate/sequential.hpp"

namespace {

using namespace harness;

bool fails(const std::vector<results::PairFigures>& pairs, std::size_t start, Ratio threshold,
           Seconds pair_time) {
  gate::PairRule rule({gate::Series("time", threshold, results::Better::lower)}, {}, 2);
  for (std::size_t at = start; rule.next() != gate::PairRule::Next::nothing; ++at)
    rule.add({.figures = {{"time", pairs[at % pairs.size()]}}, .elapsed = pair_time});
  return rule.find("time")->judgement(rule.confidence()).verdict == results::Verdict::slower;
}

}  // namespace

int main(int count, char** arguments) try {
  const std::span words(arguments, static_cast<std::size_t>(count));
  if (words.size() != 4) return 2;
  auto pairs = value::decode_json<std::vector<results::PairFigures>>(base::read_file(words[1]));
  int failed = 0;
  for (int orientation = 0; orientation < 2; ++orientation) {
    for (std::size_t start = 0; start < pairs.size(); ++start)
      failed += fails(pairs, start, {std::stod(words[2])}, Seconds(std::stod(words[3]))) ? 1 : 0;
    for (results::PairFigures& pair : pairs) {
      std::swap(pair.before, pair.after);
      std::swap(pair.mean_before, pair.mean_after);
    }
  }
  fmt::print("{} {}\n", 2 * pairs.size(), failed);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
