#include "gate/culprits.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>

namespace harness::gate {
namespace {

using results::Profile;
using results::Stack;

constexpr std::size_t max_culprits = 5;
constexpr double min_share = 0.1;  // of the whole change
constexpr double min_errors = 3;   // of sampling
constexpr double as_good = 0.7;    // of the best score

// A frame's time on each side, callees included.
struct Cost {
  Both<double> time{};
  std::size_t depth = 0;  // the deepest at which it was seen
  std::string caller;

  [[nodiscard]] double excess() const { return time[1] - time[0]; }
};
using Costs = std::map<std::string, Cost>;

double total_of(const Profile& profile) {
  double total = 0;
  for (const Stack& stack : profile.stacks) total += stack.seconds;
  return total;
}

results::FrameInfo info_of(const Both<Profile>& profiles, const std::string& frame) {
  for (const std::size_t side : {1U, 0U}) {
    if (const auto& known = profiles.at(side).frames; known.contains(frame)) return known.at(frame);
  }
  return {};
}

std::string label_of(const Both<Profile>& profiles, const std::string& frame) {
  const std::string label = info_of(profiles, frame).label;
  return label.empty() ? frame : label;
}

// With `under`, only of the frames that it calls.
Costs costs_of(const Both<Profile>& profiles, const std::string* under = nullptr) {
  Costs costs;
  for (const std::size_t side : {0U, 1U}) {
    for (const auto& [frames, seconds] : profiles.at(side).stacks) {
      std::set<std::string_view> seen;  // a recursive function counts once
      const auto first = under == nullptr ? frames.begin() : std::ranges::find(frames, *under);
      for (auto frame = first; frame != frames.end(); ++frame) {
        if (!seen.insert(*frame).second || (under != nullptr && frame == first)) continue;
        Cost& cost = costs[*frame];
        cost.time.at(side) += seconds;
        cost.depth = std::max(cost.depth, static_cast<std::size_t>(frame - frames.begin()));
        if (frame != frames.begin()) cost.caller = *(frame - 1);
      }
    }
  }
  return costs;
}

// A slower function's callers have all of its excess, and so has a helper that it shares with
// others. What sets it apart is that the excess is more of its own time, so the score is the excess
// times that share. A smaller frame further in that scores nearly as well says more.
std::optional<Costs::value_type> most_grown(const Costs& costs) {
  const auto score = [](const Cost& cost) { return cost.excess() * cost.excess() / cost.time[1]; };
  if (costs.empty()) return std::nullopt;
  const Cost& best = std::ranges::max_element(costs, {}, [&](const auto& one) {
                       return score(one.second);
                     })->second;
  std::optional<Costs::value_type> found;
  for (const auto& [frame, cost] : costs) {
    const bool is_as_good = score(cost) >= as_good * score(best) && cost.time[1] <= best.time[1];
    if (is_as_good && (!found || cost.depth > found->second.depth)) found.emplace(frame, cost);
  }
  return found;
}

class Search {
 public:
  explicit Search(const Both<Profile>& profiles)
      : left_(profiles), totals_{total_of(profiles[0]), total_of(profiles[1])} {}

  // The culprit in the stacks that earlier ones aren't in.
  std::optional<results::Culprit> next() {
    const Costs all = costs_of(left_);
    Costs own;
    for (auto [frame, cost] : all) {
      const results::FrameInfo info = info_of(left_, frame);
      // An edited line or a renamed function is new to the profile, but can't have added more than
      // its caller did.
      if ((info.is_line || cost.time[0] == 0) && all.contains(cost.caller))
        cost.time[0] = std::max(cost.time[0], cost.time[1] - all.at(cost.caller).excess());
      if (!info.is_library && stands_out(cost)) own.emplace(frame, cost);
    }
    const auto found = most_grown(own);
    if (!found) return std::nullopt;
    const std::string& frame = found->first;
    results::Culprit culprit{label_of(left_, frame), left_[1].kind, found->second.time[0],
                             found->second.time[1]};
    add_place(frame, culprit);
    for (Profile& profile : left_) {
      std::erase_if(profile.stacks, [&](const Stack& stack) {
        return std::ranges::count(stack.frames, frame) > 0;
      });
    }
    return culprit;
  }

 private:
  [[nodiscard]] bool stands_out(const Cost& cost) const {
    double variance = 0;
    for (const std::size_t side : {0U, 1U}) {
      const auto samples = static_cast<double>(left_.at(side).samples.value_or(0));
      const double time = cost.time.at(side);
      if (samples > 0) variance += time * std::max(0.0, totals_.at(side) - time) / samples;
    }
    return cost.excess() >
           std::max({0.0, min_share * (totals_[1] - totals_[0]), min_errors * std::sqrt(variance)});
  }

  // A function is named by the line of it that grew most.
  void add_place(const std::string& frame, results::Culprit& culprit) const {
    double most = 0;
    Costs libraries;
    for (const auto& [callee, cost] : costs_of(left_, &frame)) {
      const results::FrameInfo info = info_of(left_, callee);
      if (info.is_line && cost.caller == frame && cost.excess() > most) {
        most = cost.excess();
        culprit.name = label_of(left_, callee);
      }
      if (info.is_library && cost.excess() > (culprit.after - culprit.before) / 2)
        libraries.emplace(callee, cost);
    }
    if (const auto inner = most_grown(libraries)) culprit.within = label_of(left_, inner->first);
  }

  Both<Profile> left_;
  Both<double> totals_;
};

}  // namespace

void scale_to(Profile& profile, double total) {
  const double sum = total_of(profile);
  for (Stack& stack : profile.stacks) stack.seconds *= sum > 0 ? total / sum : 0;
}

std::vector<results::Culprit> find_culprits(const Both<Profile>& profiles) {
  Search search(profiles);
  std::vector<results::Culprit> culprits;
  while (culprits.size() < max_culprits) {
    auto culprit = search.next();
    if (!culprit) break;
    culprits.push_back(std::move(*culprit));
  }
  std::ranges::stable_sort(culprits, {},
                           [](const results::Culprit& one) { return one.before - one.after; });
  return culprits;
}

}  // namespace harness::gate
