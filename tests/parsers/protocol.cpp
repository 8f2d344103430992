// The bytes between supervisor and worker: frames, and the messages in them.
#include <algorithm>

#include "arbitrary.hpp"
#include "protocol/frame.hpp"
#include "protocol/messages.hpp"

namespace parsers {
namespace {

using namespace harness::protocol;
namespace value = harness::value;

template <class Message>
std::string frame_of(Tag tag, Choices& choices) {
  return encode_frame(tag, value::encode_json(arbitrary<Message>(choices)));
}

std::string any_frame(Choices& choices) {
  switch (choices.below(8)) {
    case 0:
      return encode_frame(Tag::task, encode_task(arbitrary<Task>(choices)));
    case 1:
      return frame_of<Request>(Tag::request, choices);
    case 2:
      return frame_of<Stage>(Tag::stage, choices);
    case 3:
      return frame_of<Log>(Tag::log, choices);
    case 4:
      return frame_of<Reply>(Tag::reply, choices);
    case 5:
      return frame_of<BlockDone>(Tag::block, choices);
    case 6:
      return frame_of<harness::results::Finding>(Tag::finding, choices);
    default:
      return encode_frame(Tag::document, choices.bytes(choices.below(20)));
  }
}

std::string sample(Choices& choices) {
  std::string stream = any_frame(choices);
  while (choices.one_in(2)) stream += any_frame(choices);
  return stream;
}

template <class Message>
std::string recoded(const std::string& payload) {
  return value::encode_json(value::decode_json<Message>(payload));
}

std::string recoded(Tag tag, const std::string& payload) {
  switch (tag) {
    case Tag::task:
      return encode_task(decode_task(payload));
    case Tag::request:
      return recoded<Request>(payload);
    case Tag::stage:
      return recoded<Stage>(payload);
    case Tag::log:
      return recoded<Log>(payload);
    case Tag::reply:
      return recoded<Reply>(payload);
    case Tag::block:
      return recoded<BlockDone>(payload);
    case Tag::finding:
      return recoded<harness::results::Finding>(payload);
    default:
      return payload;
  }
}

bool check(std::string_view stream) {
  FrameReader reader;
  reader.feed(stream);
  while (true) {
    std::optional<Frame> frame;
    std::string once;
    try {
      frame = reader.next();
      if (!frame) return stream.empty();
      once = recoded(frame->tag, frame->payload);
    } catch (const value::FormatError&) {
      return false;
    }
    const std::string bytes = encode_frame(frame->tag, frame->payload);
    expect(stream.starts_with(bytes), "a frame is the stream's next bytes");
    stream.remove_prefix(bytes.size());
    expect_same(recoded(frame->tag, once), once);
  }
}

void any_split_gives_the_same_messages(Choices& choices) {
  const std::string stream = sample(choices);
  FrameReader reader;
  std::string again;
  for (std::size_t at = 0, size = 0; at < stream.size(); at += size) {
    size = choices.below(choices.among({2, 8, 2000}));
    reader.feed(std::string_view(stream).substr(at, size));
    while (const auto frame = reader.next())
      again += encode_frame(frame->tag, recoded(frame->tag, frame->payload));
  }
  expect_same(again, stream);
}

void a_task_keeps_any_bytes(Choices& choices) {
  const std::string bytes = choices.bytes(choices.below(20));
  const Task task{.folder = bytes, .call = {.params = value::Map{{bytes, bytes}}}};
  const Task again = decode_task(encode_task(task));
  expect_same(again.folder.string(), bytes);
  expect(again.call.params == task.call.params, "the parameters come back");
}

const bool added = add({"protocol",
                        sample,
                        check,
                        {{"any_split_gives_the_same_messages", any_split_gives_the_same_messages},
                         {"a_task_keeps_any_bytes", a_task_keeps_any_bytes}},
                        {encode_frame(Tag::task, R"({"folder": "\u20ac"})")}});

}  // namespace
}  // namespace parsers
