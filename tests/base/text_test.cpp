#include "base/text.hpp"

#include <gtest/gtest.h>

namespace harness::base {
namespace {

TEST(Text, CannotSteerATerminal) {
  EXPECT_EQ(printable("a\x1b[2J\r\nµ\xc2\x9b"), "a\\x1b[2J\nµ\\x9b");
  EXPECT_EQ(one_line("a\nb\rc"), "a b\\x0dc");
}

}  // namespace
}  // namespace harness::base
