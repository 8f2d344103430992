// Reads and writes the JSON documents, which share their outline: a header, and one long list.
#include "results/documents.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace harness::results {
namespace {

void write(std::string_view schema, const value::Value& header, const auto& cases,
           const TextSink& sink, const char* list = "cases") {
  sink(fmt::format("{{\n\"schema\": \"{}\",\n", schema));
  for (const auto& [key, member] : *header.get<value::Map>()) {
    sink(fmt::format("\"{}\": {},\n", key, value::to_json(member)));
  }
  sink(fmt::format("\"{}\": [", list));
  std::string_view separator = "\n";
  for (const auto& one : cases) {
    sink(std::string(separator) + value::encode_json(one));
    separator = ",\n";
  }
  sink("\n]\n}\n");
}

template <class Document, class Items>
Document read(const value::Value& tree, Items Document::* items, const char* list = "cases") {
  auto document = value::decode<Document>(tree);
  const value::Value* found = tree.find(list);
  if (found == nullptr) throw value::FormatError(fmt::format("it has no \"{}\"", list));
  value::detail::decode_under(list, *found, document.*items);
  return document;
}

// Reporters follow these positions.
History checked(History history) {
  const auto is_run = [&](std::size_t run) { return run < history.runs.size(); };
  const auto is_sound = [&](const Trend& trend) {
    return !trend.runs.empty() && trend.runs.size() == trend.values.size() &&
           std::ranges::all_of(trend.runs, is_run);
  };
  const auto has_places = [&](const PastChange& change) {
    return change.series < history.series.size() && is_run(change.run) &&
           is_run(change.previous_run);
  };
  if (std::ranges::all_of(history.series, is_sound) &&
      std::ranges::all_of(history.changes, has_places))
    return history;
  throw value::FormatError("its series or changes refer to runs that it lacks");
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

void write_bisection(const Bisection& bisection, const TextSink& sink) {
  write(bisection_schema, value::encode(bisection), bisection.cases, sink);
}

void write_history(const History& history, const TextSink& sink) {
  write(history_schema, value::encode(history), history.series, sink, "series");
}

std::variant<Results, Comparison, Bisection, History> read_any_document(std::string_view json) {
  if (base::trim(json).empty()) throw value::FormatError("it is empty");
  const value::Value tree = value::parse_json(json);
  const value::Value* schema = tree.find("schema");
  if (schema == nullptr)
    throw value::FormatError("it has no \"schema\", so it isn't harness results");
  const std::string name = value::to_text(*schema);
  if (name == results_schema) return read(tree, &Results::cases);
  if (name == comparison_schema) return read(tree, &Comparison::cases);
  if (name == bisection_schema) return read(tree, &Bisection::cases);
  if (name == history_schema) return checked(read(tree, &History::series, "series"));
  throw value::FormatError(
      fmt::format("its schema is {}, and this harness reads {} and {}{}", name, results_schema,
                  comparison_schema, name.starts_with("harness.") ? "; use a newer harness" : ""));
}

std::variant<Results, Comparison> read_document(std::string_view json) {
  auto document = read_any_document(json);
  if (auto* results = std::get_if<Results>(&document)) return std::move(*results);
  if (auto* comparison = std::get_if<Comparison>(&document)) return std::move(*comparison);
  throw value::FormatError("it is a bisection or a history, not a run or a comparison");
}

Results read_results(std::string_view json) {
  auto document = read_document(json);
  if (auto* results = std::get_if<Results>(&document)) return std::move(*results);
  throw value::FormatError("it is a comparison, not a run");
}

}  // namespace harness::results
