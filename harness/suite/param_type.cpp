#include "suite/param_type.hpp"

#include <algorithm>
#include <array>

namespace harness::suite {
namespace {

using Type = ParamType::Kind;

struct Spelling {
  Type kind;
  std::string_view name, singular, plural;
};

constexpr auto spellings = std::to_array<Spelling>({
    {Type::boolean, "bool", "true or false", "true or false"},
    {Type::integer, "int", "a whole number", "whole numbers"},
    {Type::real, "float", "a number", "numbers"},
    {Type::string, "string", "text", "text"},
    {Type::path, "path", "a path", "paths"},
    {Type::output, "output", "a path", "paths"},
    {Type::source, "source", "a path", "paths"},
    {Type::command, "command", "text", "text"},
    {Type::duration, "duration", "a duration such as 150ms", "durations"},
    {Type::any, "any", "anything", "anything"},
    {Type::list, "list<", "a list of ", "lists of "},
    {Type::map, "map<", "a map of ", "maps of "},
});

bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::optional<ParamType> parse_alternatives(std::string_view& text);

std::optional<ParamType> parse_one(std::string_view& text) {
  for (const Spelling& spelling : spellings) {
    if (!consume(text, spelling.name)) continue;
    if (!spelling.name.ends_with('<')) return ParamType{spelling.kind};
    const auto element = parse_alternatives(text);
    if (element && consume(text, ">")) return ParamType{spelling.kind, {*element}};
    break;
  }
  return std::nullopt;
}

std::optional<ParamType> parse_alternatives(std::string_view& text) {
  ParamType either{Type::either};
  do {
    const auto one = parse_one(text);
    if (!one) return std::nullopt;
    either.inner.push_back(*one);
  } while (consume(text, "|"));
  return either.inner.size() == 1 ? either.inner.front() : either;
}

}  // namespace

std::optional<ParamType> ParamType::parse(std::string_view spelling) {
  auto type = parse_alternatives(spelling);
  return spelling.empty() ? type : std::nullopt;
}

bool ParamType::takes_list() const {
  return kind == Type::list ||
         (kind == Type::either && std::ranges::any_of(inner, &ParamType::takes_list));
}

std::string ParamType::describe(bool plural) const {
  std::string words;
  if (kind == Type::either) {
    for (const ParamType& one : inner)
      words += (words.empty() ? "" : " or ") + one.describe(plural);
    return words;
  }
  const Spelling& spelling = *std::ranges::find(spellings, kind, &Spelling::kind);
  words = plural ? spelling.plural : spelling.singular;
  return inner.empty() ? words : words + inner.front().describe(true);
}

}  // namespace harness::suite
