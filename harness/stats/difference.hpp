// The difference between two groups of values, independent or paired.
#pragma once

#include <optional>

#include "stats/interval.hpp"

namespace harness::stats {

// An interval for the mean of `after` minus that of `before`. Nothing unless each has two values.
//
// It has Welch's standard error, but the smaller group's degrees of freedom (Hsu's rule), which
// holds the error rate whatever the variances. Welch's own can miss four times too often at 99.9%
// when five values face forty.
std::optional<Interval> difference_interval(Values before, Values after, double confidence);

// Half the width of a two-sided t interval, in standard errors.
double t_margin(std::size_t freedom, double confidence);

// How many of `count` values trimmed_mean keeps.
std::size_t kept_count(std::size_t count, std::size_t trim_from = 8);

// The mean without the lowest and the highest fifth, of at least `trim_from` values. With fewer
// than eight, at a high confidence, the degrees of freedom lost would cost more than an outlier
// does.
double trimmed_mean(Values values, std::size_t trim_from = 8);

// An interval for that, with Yuen's standard error from the winsorized values. Nothing for one
// value.
std::optional<Interval> trimmed_interval(Values values, double confidence,
                                         std::size_t trim_from = 8);

}  // namespace harness::stats
