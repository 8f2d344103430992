#include "gbench/listing.hpp"

#include <gtest/gtest.h>

namespace harness::gbench {
namespace {

TEST(Listing, ABannerIsNoBenchmarkWhereverItStands) {
  const std::vector<std::string> both{"sum/8", "sum/64"};
  EXPECT_EQ(names_in("sum/8\nsum/64\n", ""), both);
  EXPECT_EQ(names_in("mylib 2.1\n\nsum/8\nsum/64\n", "mylib 2.1\n\n"), both);
  EXPECT_EQ(names_in("sum/8\nsum/64\nbye\n", "bye\n"), both);
  EXPECT_EQ(names_in("pid 1041\nsum/8\nsum/64\ntook 3 ms", "pid 977\ntook 12 ms"), both);
  EXPECT_EQ(names_in("loading...sum/8\nsum/64\n", "loading..."), both);
  EXPECT_TRUE(names_in("mylib 2.1\n", "mylib 2.1\n").empty());
}

}  // namespace
}  // namespace harness::gbench
