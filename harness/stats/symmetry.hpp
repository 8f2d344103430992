// A test that differences lean to one side, which assumes nothing of their distribution.
#pragma once

#include "stats/summary.hpp"

namespace harness::stats {

// The evidence that `differences` tend to be positive, as an e-value.
//
// It is the wealth of a gambler who starts with 1, is told each difference's size, and bets on its
// sign. If each sign is a fair coin, the wealth reaches K with a chance of at most 1/K, however
// often it is looked at, and however the sizes depend on each other (Ville's inequality; see Ramdas
// and others, "Game-theoretic statistics and safe anytime-valid inference", 2023). Each difference
// can at most double it.
double evidence_of_rise(Values differences);

}  // namespace harness::stats
