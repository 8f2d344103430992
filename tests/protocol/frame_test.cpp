#include "protocol/frame.hpp"

#include <gtest/gtest.h>

#include <vector>

#include "base/json.hpp"

namespace harness::protocol {
namespace {

TEST(Frames, SurviveBeingSplitAnywhere) {
  const std::string wire = encode_frame(Tag::log, "first") + encode_frame(Tag::end, "") +
                           encode_frame(Tag::reply, "last");
  for (std::size_t step = 1; step <= wire.size(); ++step) {
    FrameReader reader;
    std::vector<std::string> seen;
    for (std::size_t at = 0; at < wire.size(); at += step) {
      reader.feed(wire.substr(at, step));
      while (const auto frame = reader.next())
        seen.push_back(static_cast<char>(frame->tag) + frame->payload);
    }
    EXPECT_EQ(seen, (std::vector<std::string>{"Lfirst", "E", "Olast"})) << step;
  }
}

TEST(Frames, RefuseOtherBytesWithoutWaitingForMore) {
  for (const char* bytes : {"hello", "Oops!"}) {
    FrameReader reader;
    reader.feed(bytes);
    EXPECT_THROW(reader.next(), value::FormatError) << bytes;
  }
}

}  // namespace
}  // namespace harness::protocol
