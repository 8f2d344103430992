#include "results/units.hpp"

#include <gtest/gtest.h>

namespace harness::results {
namespace {

TEST(Units, ReadsDurationsAsPeopleWriteThem) {
  for (const char* text : {"5us", "5 us", "5\u00b5s", "5\u03bcs", "0.005MS", "5e3ns"}) {
    EXPECT_DOUBLE_EQ(parse_duration(text)->count(), 5e-6) << text;
  }
  EXPECT_EQ(parse_duration("10min"), Seconds(600));
  for (const char* text : {"", "5", "ms", "-1s", "5m", "1e308h", "1,5s"})
    EXPECT_FALSE(parse_duration(text)) << text;
}

TEST(Units, ReadsSizesAndPercentages) {
  EXPECT_EQ(parse_bytes("2 KiB"), Bytes{2048});
  EXPECT_EQ(parse_bytes("1.5GB"), Bytes{1'500'000'000});
  EXPECT_EQ(parse_percentage("2 %"), Ratio{0.02});
  EXPECT_FALSE(parse_percentage("0.02"));
}

TEST(Units, ShowsThreeDigitsFromNanosecondsToSeconds) {
  EXPECT_EQ(format(Seconds(3.1e-10)), "0.31 ns");
  EXPECT_EQ(format(Seconds(12.34e-9)), "12.3 ns");
  EXPECT_EQ(format(Seconds(999.4e-9)), "999 ns");
  EXPECT_EQ(format(Seconds(999.7e-9)), "1.00 µs");
  EXPECT_EQ(format(Seconds(9.999e-3)), "10.0 ms");
  EXPECT_EQ(format(Seconds(4321)), "4321 s");
  EXPECT_EQ(format(Seconds(0)), "0 ns");
}

TEST(Units, ShowsOtherQuantities) {
  EXPECT_EQ(format(Bytes{3U << 20U}), "3.00 MiB");
  EXPECT_EQ(format(1'632'902, ""), "1,632,902");
  EXPECT_EQ(format(-1234, "rows"), "-1,234 rows");
  EXPECT_EQ(format(2.5e6, "1/s"), "2.50 M/s");
  EXPECT_EQ(format(0.125, "ratio"), "12.5%");
}

}  // namespace
}  // namespace harness::results
