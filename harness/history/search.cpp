#include "history/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "revisions/repository.hpp"

namespace harness::history {
namespace {

using results::BisectionStep;
using results::Compared;
using Steps = std::vector<BisectionStep>;

constexpr std::uint64_t few_pairs = 6, more_pairs = 18;
constexpr int most_misses = 4;

// Positions in a line of commits, between which the change lies.
struct Bracket {
  std::size_t low = 0, high = 0;
};

// The middle of the widest stretch between commits that are known to be broken.
std::optional<std::size_t> next_to_try(Bracket bracket, std::set<std::size_t> broken) {
  broken.insert(bracket.high);
  Bracket widest;
  for (std::size_t last = bracket.low; const std::size_t at : broken) {
    if (at <= bracket.low || at > bracket.high) continue;
    if (at - last > widest.high - widest.low) widest = {last, at};
    last = at;
  }
  return widest.high - widest.low < 2 ? std::nullopt
                                      : std::optional((widest.low + widest.high) / 2);
}

class Searcher {
 public:
  Searcher(const CommitGraph& graph, const Measure& measure, const Compared& ends,
           const Steps& known)
      : graph_(graph), measure_(measure), ends_(ends), known_(known), threshold_(ends.threshold) {
    // A change that is barely over the threshold may be made of steps that are under it.
    if (const auto size = size_of(ends))
      threshold_.fraction = std::min(threshold_.fraction, *size / 3);
  }

  // `whole` is the confirmed change between the two.
  Steps search(const std::string& good, const std::string& bad, const Compared& whole) {
    Commits line = graph_.path(good, bad);
    if (line.empty()) return search_from_fork(good, bad, whole);
    line.insert(line.begin(), good);
    const Bracket all{0, line.size() - 1};
    if (misses_ >= most_misses) return {step_of(line, all, whole, spread)};

    const Bracket found = narrow(line, whole);
    const Compared confirmation = gate(line[found.low], line[found.high], true);
    Steps steps;
    if (is_change(confirmation)) {
      steps = search_after_undoing(line, found.high, confirmation);
      if (!steps.empty()) return steps;
      steps = blame(line, found, confirmation);
      if (size_of(whole).value_or(0) - size_of(confirmation).value_or(0) <= threshold_.fraction)
        return steps;
    } else {
      ++misses_;
    }
    // The search took a wrong turn, or there is more to find.
    for (const auto& [low, high] : {Bracket{0, found.low}, Bracket{found.high, all.high}}) {
      if (low < high)
        std::ranges::move(search_if_changed(line[low], line[high]), std::back_inserter(steps));
    }
    if (!steps.empty()) return steps;
    return {step_of(line, all, whole,
                    fmt::format("{}; the likeliest, {}, was {} against the commit before it",
                                spread, revisions::short_hash(line[found.high]),
                                value::name_of(confirmation.verdict)))};
  }

 private:
  static constexpr const char* spread =
      "no one commit could be shown to have done it, so it may be spread over many";

  // Rare stalls show only in a mean.
  [[nodiscard]] const results::Change& change_of(const Compared& row) const {
    return (row.by_mean || ends_.by_mean) && row.mean ? *row.mean : row.change;
  }

  // The logarithm of a ratio, positive in the direction that the ends differ in.
  [[nodiscard]] double along(double ratio) const {
    return change_of(ends_).ratio < 1 ? -std::log(ratio) : std::log(ratio);
  }

  [[nodiscard]] std::optional<double> size_of(const Compared& row) const {
    const auto ratio = change_of(row).ratio;
    return ratio > 0 ? std::optional(along(ratio.value_or(1))) : std::nullopt;
  }

  [[nodiscard]] bool may_be(const Compared& row, double size) const {
    const auto& ci = change_of(row).ci;
    return ci && (along(ci->low) - size) * (along(ci->high) - size) <= 0;
  }

  [[nodiscard]] bool is_change(const Compared& row) const { return row.verdict == ends_.verdict; }

  [[nodiscard]] Compared gate(const std::string& base, const std::string& changed,
                              bool finds_culprits = false) const {
    return measure_({base, changed, ends_.id, {}, threshold_, finds_culprits});
  }

  // Enough to tell whether it has more than half of `size`. What takes long runs needs a gate.
  [[nodiscard]] Compared estimate(const std::string& base, const std::string& changed,
                                  double size) const {
    if (ends_.by_mean || ends_.metric != "time") return gate(base, changed);
    const Compared first = measure_({base, changed, ends_.id, few_pairs});
    // A row's interval is made for a gate. A third of it is about one and a half standard errors.
    const auto& ci = change_of(first).ci;
    const double margin = ci && ci->low > 0 ? std::log(ci->high / ci->low) / 2 / 3 : 0;
    const bool is_undecided = std::abs(size_of(first).value_or(0) - (size / 2)) < margin;
    return is_undecided ? measure_({base, changed, ends_.id, more_pairs}) : first;
  }

  [[nodiscard]] bool has_most(const Compared& row, std::optional<double> size) const {
    const auto own = size_of(row);
    return own && size ? *own > *size / 2 : is_change(row);
  }

  // Follows the larger part of the change at each halving. The gate has the last word, so this
  // spends little.
  [[nodiscard]] Bracket narrow(const Commits& line, const Compared& whole) const {
    std::optional<double> size = size_of(whole);
    for (const BisectionStep& step : known_) {
      const std::size_t at = std::ranges::find(line, step.culprit) - line.begin();
      if (at > 0 && at < line.size() &&
          has_most(estimate(line[at - 1], line[at], size.value_or(0)), size))
        return {at - 1, at};
    }
    Bracket bracket{0, line.size() - 1};
    std::set<std::size_t> broken;
    while (const auto middle = next_to_try(bracket, broken)) {
      const Compared row = estimate(line[bracket.low], line[*middle], size.value_or(0));
      const auto part = size_of(row);
      if (!row.change.before || !row.change.after) {
        broken.insert(*middle);
      } else if (has_most(row, size)) {
        bracket.high = *middle;
        if (size && part && !may_be(row, *size)) size = part;
      } else {
        bracket.low = *middle;
        if (size && part && !may_be(row, 0)) *size -= *part;
      }
    }
    return bracket;
  }

  [[nodiscard]] BisectionStep step_of(const Commits& line, Bracket bracket, const Compared& row,
                                      std::string reason) const {
    const auto at = [&](std::size_t position) {
      return line.begin() + static_cast<std::ptrdiff_t>(position);
    };
    if (row.uncompared) reason += (reason.empty() ? "" : "; ") + *row.uncompared;
    return {.after = line[bracket.low],
            .range = {at(bracket.low + 1), at(bracket.high + 1)},
            .ratio = change_of(row).ratio,
            .ci = change_of(row).ci,
            .reason = std::move(reason),
            .culprits = row.culprits};
  }

  // A merge is to blame only if the branch that it brought in isn't.
  Steps blame(const Commits& line, Bracket bracket, const Compared& row) {
    if (bracket.high - bracket.low > 1)
      return {
          step_of(line, bracket, row, "the commits between don't build, or can't run the case")};
    const std::string &parent = line[bracket.low], &commit = line[bracket.high];
    const Commits parents = graph_.parents(commit);
    Steps steps;
    for (const std::string& branch : parents) {
      const auto fork = branch == parent ? std::nullopt : graph_.merge_base(parent, branch);
      if (fork && fork != branch)
        std::ranges::move(search_if_changed(*fork, branch), std::back_inserter(steps));
    }
    for (BisectionStep& step : steps) step.merged_by = commit;
    if (!steps.empty()) return steps;
    steps = {step_of(
        line, bracket, row,
        parents.size() > 1 ? "it is a merge, and its branch alone didn't show the change" : "")};
    steps.front().culprit = commit;
    return steps;
  }

  // A change that was undone isn't what the bad end suffers from. It looks at any commit that says
  // so, and until the search has gone astray and used up its builds, at two more.
  Steps search_after_undoing(const Commits& line, std::size_t suspect, const Compared& step) {
    const auto size = size_of(step);
    const std::size_t later = line.size() - 1 - suspect;
    if (!size || later < 2) return {};
    Commits probes = graph_.reverts_of(line[suspect], line.back());
    if (misses_ == 0)
      probes.insert(probes.end(),
                    {line[suspect + later - ((later + 2) / 3)], line[suspect + ((later + 2) / 3)]});
    for (const std::string& probe : probes) {
      if (size_of(estimate(line[suspect], probe, -*size)).value_or(0) > -*size / 2) continue;
      if (Steps steps = search_if_changed(probe, line.back()); !steps.empty()) return steps;
    }
    return {};
  }

  Steps search_if_changed(const std::string& good, const std::string& bad) {
    const Compared row = gate(good, bad);
    return is_change(row) ? search(good, bad, row) : Steps{};
  }

  Steps search_from_fork(const std::string& good, const std::string& bad, const Compared& whole) {
    const auto fork = graph_.merge_base(good, bad);
    Steps steps = fork && fork != bad && fork != good ? search_if_changed(*fork, bad) : Steps{};
    if (!steps.empty()) return steps;
    steps = {
        step_of({good, bad}, {0, 1}, whole,
                "the bad commit doesn't descend from the good one, and the change isn't on its "
                "own branch; it may lack something that the good one has")};
    steps.front().range.clear();
    return steps;
  }

  const CommitGraph& graph_;
  const Measure& measure_;
  const Compared& ends_;
  const Steps& known_;
  Ratio threshold_;
  int misses_ = 0;
};

}  // namespace

Steps find_steps(const CommitGraph& graph, const Measure& measure, const std::string& good,
                 const std::string& bad, const Compared& ends, const Steps& known) {
  Steps steps = Searcher(graph, measure, ends, known).search(good, bad, ends);
  std::ranges::stable_sort(steps, std::greater(), [](const BisectionStep& step) {
    return std::abs(std::log(step.ratio.value_or(1)));
  });
  return steps;
}

}  // namespace harness::history
