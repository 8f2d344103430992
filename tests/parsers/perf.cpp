// What `perf script` prints, whose symbols are those of the user's program.
#include "parser.hpp"
#include "platform/native_profiler.hpp"

namespace parsers {
namespace {

std::string sample(Choices& choices) {
  std::string text;
  do {
    text += "\t    4011a6 " +
            choices.word({"main", "f<int (*)(int)>(char)", "[unknown]", "operator()"}) +
            choices.word({" (/bin/app)", " (inlined)", " (/lib/libc.so.6)", " (/a (b)/c.so)"}) +
            choices.word({"\n", "\n\n"});
  } while (!choices.one_in(6));
  return text + '\n';
}

bool check(std::string_view bytes) {
  const auto profile = harness::platform::parse_perf_script(bytes);
  for (const auto& stack : profile.stacks) expect(!stack.frames.empty(), "a stack has a frame");
  return !profile.stacks.empty();
}

const bool added = add({"perf", sample, check, {}, {}});

}  // namespace
}  // namespace parsers
