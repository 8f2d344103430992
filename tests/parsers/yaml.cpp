// A suite's YAML, with its variables and series expanded.
#include "suite/yaml.hpp"

#include "arbitrary.hpp"
#include "suite/series.hpp"
#include "suite/variables.hpp"

namespace parsers {
namespace {

using namespace harness::suite;

std::string sample(Choices& choices) {
  return "vars: &v {a: " + choices.word({"[1, 2]", "x", "'${b}'"}) +
         ", b: 2}\nmatrix:\n  <<: *v\n  n: " +
         choices.word(
             {"\"${a}\"", "{range: [1, 9, 2]}", "{powers_of_two: [1, 64]}", "|\n    $${x}"}) +
         '\n';
}

bool check(std::string_view bytes) {
  Diagnostics diagnostics;
  const Node root = parse_yaml(std::string(bytes), option_place("text").source, diagnostics);
  expect(!root.is(Node::Kind::invalid) || !diagnostics.empty(), "a refusal has its reason");
  Node axes = Variables(root["vars"], diagnostics).expand(root["matrix"]);
  for (Node& axis : axes.children) expand_series(axis, diagnostics);
  return diagnostics.empty();
}

void escaped_text_is_not_expanded(Choices& choices) {
  std::string text = choices.text();
  while (!choices.one_in(4)) text += choices.word({"$", "{", "}", "${", "a"});
  Diagnostics diagnostics;
  const Node node = to_node(escape_variables(text), option_place("text"));
  expect_same(Variables({}, diagnostics).expand(node).text, text);
}

const bool added = add(
    {"yaml", sample, check, {{"escaped_text_is_not_expanded", escaped_text_is_not_expanded}}, {}});

}  // namespace
}  // namespace parsers
