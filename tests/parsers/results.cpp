// Results and comparisons, as `report` and `compare` read them.
#include "results/results.hpp"

#include "arbitrary.hpp"
#include "base/encoding.hpp"
#include "results/comparison.hpp"

namespace parsers {
namespace {

using namespace harness::results;
using harness::base::to_utf8;

std::string text_of(const std::variant<Results, Comparison>& document) {
  std::string text;
  const auto sink = [&](std::string_view piece) { text += piece; };
  if (const auto* const results = std::get_if<Results>(&document)) {
    write_results(*results, sink);
  } else {
    write_comparison(std::get<Comparison>(document), sink);
  }
  return text;
}

template <class Document>
std::string any_document(Choices& choices) {
  auto document = arbitrary<Document>(choices);
  document.cases = arbitrary<decltype(document.cases)>(choices);
  return text_of(document);
}

std::string sample(Choices& choices) {
  return choices.one_in(2) ? any_document<Results>(choices) : any_document<Comparison>(choices);
}

bool check(std::string_view bytes) {
  std::string once;
  try {
    once = text_of(read_document(to_utf8(std::string(bytes))));
  } catch (const harness::value::FormatError&) {
    return false;
  }
  expect_same(text_of(read_document(once)), once);
  return true;
}

void reads_what_it_writes(Choices& choices) {
  const std::string text = sample(choices);
  expect_same(text_of(read_document(text)), text);
}

template <class Unit>
std::string bytes_of(std::basic_string_view<Unit> units, bool is_little) {
  std::string bytes;
  for (const Unit unit : units) {
    for (std::size_t i = 0; i < sizeof unit; ++i)
      bytes += static_cast<char>(unit >> (8 * (is_little ? i : sizeof unit - 1 - i)));
  }
  return bytes;
}

void any_unicode_encoding_gives_the_same_text(Choices& choices) {
  const std::size_t first = choices.below(2);  // with its mark, or without
  const bool is_little = choices.one_in(2);
  const std::string bytes =
      choices.one_in(2)
          ? bytes_of(std::u16string_view(u"\ufeff{\u00b5\u20ac\U0001f600").substr(first), is_little)
          : bytes_of(std::u32string_view(U"\ufeff{\u00b5\u20ac\U0001f600").substr(first),
                     is_little);
  expect_same(to_utf8(bytes), "{\u00b5\u20ac\U0001f600");
}

const bool added =
    add({"results",
         sample,
         check,
         {{"reads_what_it_writes", reads_what_it_writes},
          {"any_unicode_encoding_gives_the_same_text", any_unicode_encoding_gives_the_same_text}},
         {}});

}  // namespace
}  // namespace parsers
