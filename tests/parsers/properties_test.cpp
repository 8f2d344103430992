// Makes a test of each parser's properties, and of its check on samples and their mutations.
#include <gtest/gtest.h>

#include <functional>

#include "parser.hpp"

namespace parsers {
namespace {

constexpr std::uint64_t seeds = 300;
constexpr int mutations_of_each = 5;

struct Claim {
  std::string name;
  std::function<void()> test;
};

void PrintTo(const Claim& claim, std::ostream* out) {  // NOLINT(readability-identifier-naming)
  *out << claim.name;
}

void for_each_seed(const std::function<void(Choices&)>& check) {
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    Choices choices(seed);
    ASSERT_NO_THROW(check(choices)) << "with the seed " << seed;
  }
}

bool accepts(const Parser& parser, const std::string& input) {
  try {
    return parser.check(input);
  } catch (const std::exception& error) {
    throw std::logic_error(error.what() + ("\nfor the input\n" + escaped(input)));
  }
}

void check_mutations(const Parser& parser) {
  std::uint64_t accepted = 0;
  std::uint64_t refused = 0;
  for_each_seed([&](Choices& choices) {
    const std::string sample = parser.sample(choices);
    accepted += accepts(parser, sample) ? 1 : 0;
    for (int i = 0; i < mutations_of_each; ++i)
      refused += accepts(parser, choices.mutated(sample)) ? 0 : 1;
  });
  EXPECT_GT(accepted, seeds / 2) << "the samples don't reach far enough";
  EXPECT_GT(refused, 0U);
  for (const std::string& input : parser.once_mishandled)
    EXPECT_FALSE(accepts(parser, input)) << escaped(input);
}

std::vector<Claim> claims() {
  std::vector<Claim> all;
  for (const Parser& parser : all_parsers()) {
    all.push_back({parser.name + "_survives_mutations", [&] { check_mutations(parser); }});
    for (const Property& property : parser.properties)
      all.push_back({parser.name + '_' + property.name, [&] { for_each_seed(property.check); }});
  }
  return all;
}

using Claims = testing::TestWithParam<Claim>;

TEST_P(Claims, Hold) { GetParam().test(); }

INSTANTIATE_TEST_SUITE_P(Parsers, Claims, testing::ValuesIn(claims()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace parsers
