#include <gtest/gtest.h>

#include <cmath>

#include "base/codec.hpp"
#include "base/encoding.hpp"
#include "base/text.hpp"

namespace harness::value {
namespace {

using namespace std::string_literals;
using namespace base;

TEST(Scalars, WholeNumbers) {
  EXPECT_EQ(parse_int("007"), 7);
  EXPECT_EQ(parse_int("010"), 10);
  EXPECT_EQ(parse_int("1e3"), 1000);
  EXPECT_EQ(parse_int("1_000"), 1000);
  EXPECT_EQ(parse_int("+0x1F"), 31);
  EXPECT_EQ(parse_int("9007199254740993"), 9007199254740993);
  for (const char* text :
       {"", "1.5", "1,000", "12abc", "1e30", "99999999999999999999", "_1", "+-1", "0x"}) {
    EXPECT_FALSE(parse_int(text)) << text;
  }
}

TEST(Scalars, FloatsAreFinite) {
  EXPECT_EQ(parse_float(" -2.5e-1 "), -0.25);
  for (const char* text : {"nan", "inf", ".inf", "1e999", "1,5", "1 2"})
    EXPECT_FALSE(parse_float(text)) << text;
}

TEST(Scalars, Bools) {
  EXPECT_EQ(parse_bool("No"), false);
  EXPECT_EQ(parse_bool("ON"), true);
  EXPECT_FALSE(parse_bool("maybe").has_value());
}

TEST(Json, IsStrictOnTheWayOut) {
  EXPECT_EQ(to_json(List{std::nan(""), "a\xff\n", 1, 0.1}), "[null,\"a\xef\xbf\xbd\\n\",1,0.1]");
}

TEST(Json, KeepsOrderAndTypes) {
  const std::string text = R"({"b":[1,2.0,true,null],"a":{"c":"d"}})";
  EXPECT_EQ(to_json(parse_json(text)), text);
}

TEST(Json, RefusesWhatIsBrokenOrTooDeep) {
  EXPECT_THROW(parse_json("{\"a\": 1"), FormatError);
  EXPECT_THROW(parse_json("[NaN]"), FormatError);
  EXPECT_THROW(parse_json(std::string(100'000, '[') + std::string(100'000, ']')), FormatError);
}

struct Part {
  int count = 3;
  std::optional<std::string> label;
  std::vector<Part> parts;

  static void fields(auto& self, auto&& field) {
    field("count", self.count);
    field("label", self.label);
    field("parts", self.parts, required);
  }
};

std::string complaint(const char* json) {
  try {
    decode_json<Part>(json);
  } catch (const FormatError& error) {
    return error.what();
  }
  return "";
}

TEST(Codec, IgnoresUnknownKeysAndKeepsDefaults) {
  EXPECT_EQ(encode_json(decode_json<Part>(R"({"parts": [], "later": 1})")),
            R"({"count":3,"parts":[]})");
}

TEST(Codec, TakesAWholeNumberWithAPoint) {
  EXPECT_EQ(decode_json<int>("2.0"), 2);
  EXPECT_THROW(decode_json<int>("2.5"), FormatError);
}

TEST(Codec, SaysWhereAValueIsWrong) {
  EXPECT_EQ(complaint(R"({"parts": [{"parts": [], "count": "x"}]})"),
            "parts.0.count: expected a whole number");
  EXPECT_EQ(complaint(R"({"parts": [{}]})"), "parts.0: expected the key 'parts'");
  EXPECT_EQ(complaint(R"({"parts": [], "count": 4000000000})"),
            "count: expected a number in range");
}

TEST(Encoding, ABadByteCostsOnlyItself) { EXPECT_EQ(only_utf8("µ\xe9\"\xe9"), "µ\ufffd\"\ufffd"); }

TEST(Encoding, GivesUtf8WithNoMark) {
  EXPECT_EQ(to_utf8("\xef\xbb\xbfx"), "x");
  EXPECT_EQ(to_utf8("\xff\xfex\0\xb5\0"s), "xµ");
  EXPECT_EQ(to_utf8("\0x\0\xb5"s), "xµ");
  EXPECT_EQ(to_utf8("xµ"), "xµ");
}

}  // namespace
}  // namespace harness::value
