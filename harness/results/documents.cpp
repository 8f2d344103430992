// Reads and writes the two JSON documents, which share their outline.
#include <fmt/format.h>

#include "base/text.hpp"
#include "results/comparison.hpp"
#include "results/results.hpp"

namespace harness::results {
namespace {

void write(std::string_view schema, const value::Value& header, const auto& cases,
           const TextSink& sink) {
  sink(fmt::format("{{\n\"schema\": \"{}\",\n", schema));
  for (const auto& [key, member] : *header.get<value::Map>()) {
    sink(fmt::format("\"{}\": {},\n", key, value::to_json(member)));
  }
  sink("\"cases\": [");
  std::string_view separator = "\n";
  for (const auto& one : cases) {
    sink(std::string(separator) + value::encode_json(one));
    separator = ",\n";
  }
  sink("\n]\n}\n");
}

template <class Document>
Document read(const value::Value& tree) {
  auto document = value::decode<Document>(tree);
  const value::Value* cases = tree.find("cases");
  if (cases == nullptr) throw value::FormatError("it has no \"cases\"");
  value::detail::decode_under("cases", *cases, document.cases);
  return document;
}

}  // namespace

void write_results(const Results& results, const TextSink& sink) {
  write_results(results, sink, results.machine);
}

void write_results(const Results& results, const TextSink& sink, const Machine& machine) {
  value::Value header = value::encode(results);
  header.set("machine", value::encode(machine));
  write(results_schema, header, results.cases, sink);
}

void write_comparison(const Comparison& comparison, const TextSink& sink) {
  write(comparison_schema, value::encode(comparison), comparison.cases, sink);
}

std::variant<Results, Comparison> read_document(std::string_view json) {
  if (base::trim(json).empty()) throw value::FormatError("it is empty");
  const value::Value tree = value::parse_json(json);
  const value::Value* schema = tree.find("schema");
  if (schema == nullptr)
    throw value::FormatError("it has no \"schema\", so it isn't harness results");
  const std::string name = value::to_text(*schema);
  if (name == results_schema) return read<Results>(tree);
  if (name == comparison_schema) return read<Comparison>(tree);
  throw value::FormatError(
      fmt::format("its schema is {}, and this harness reads {} and {}{}", name, results_schema,
                  comparison_schema, name.starts_with("harness.") ? "; use a newer harness" : ""));
}

Results read_results(std::string_view json) {
  auto document = read_document(json);
  if (auto* results = std::get_if<Results>(&document)) return std::move(*results);
  throw value::FormatError("it is a comparison, not a run");
}

}  // namespace harness::results
