#include "suite/load.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "base/paths.hpp"
#include "base/text.hpp"
#include "suite/components.hpp"
#include "suite/document.hpp"
#include "suite/entries.hpp"
#include "suite/recipe.hpp"
#include "suite/variables.hpp"

namespace harness::suite {
namespace {

namespace fs = std::filesystem;
using Kind = Node::Kind;

Node variable_definitions(const Node& document, const Node& given) {
  Node definitions = document["vars"];
  definitions.kind = Kind::map;
  for (const Node& variable : given.children) {
    std::erase_if(definitions.children, [&](const Node& own) { return own.key == variable.key; });
    definitions.children.push_back(variable);
  }
  return definitions;
}

void report_unknown_variables(const Node& document, const Node& given, const Variables& variables,
                              Diagnostics& diagnostics) {
  Names known;
  for (const Node& variable : document["vars"].children) known.push_back(variable.key);
  for (const Node& variable : given.children) {
    if (std::ranges::count(known, variable.key) > 0 || variables.was_used(variable.key)) continue;
    diagnostics.add(variable.key_place, fmt::format("the suite has no variable '{}'{}",
                                                    variable.key, suggest(variable.key, known)));
  }
}

// None of its text is expanded.
void fill(Node& document, const value::Map& filling) {
  value::Value literal = filling;
  rewrite_text(literal, escape_variables);
  Node given = to_node(literal, option_place("the command line"));
  if (Node* entries = given.find("benchmarks")) {
    for (Node& entry : entries->children) {
      Node whole = document["benchmarks"].children.at(0);
      whole.overlay(entry);
      entry = std::move(whole);
    }
  }
  for (const Node& member : given.children) {
    std::erase_if(document.children, [&](const Node& own) { return own.key == member.key; });
    document.children.push_back(member);
  }
}

std::vector<fs::path> paths_in(const Node& list, const char* key, Diagnostics& diagnostics) {
  std::vector<fs::path> folders;
  for (const Node& item : list.children) {
    if (diagnostics.expect(item, Kind::scalar, key)) {
      folders.push_back(base::resolve_path(item.text, item.place.source->folder));
    }
  }
  return folders;
}

Recipe recipe_in(const Node& document, Variables& variables, Diagnostics& diagnostics) {
  Recipe recipe{.shared = paths_in(variables.expand(document["share"]), "share", diagnostics)};
  const Node command = variables.expand(document["build"]);
  if (diagnostics.expect(command, Kind::scalar, "build")) {
    recipe.command = command.text;
    recipe.shown = base::one_line(base::trim(command.shown()));
  }
  recipe.secrets = variables.environment();
  return recipe;
}

// A request gives the path of a reporter that the suite has, or else adds one.
std::vector<Reporter> read_reporters(const Node& written, const Overrides& overrides,
                                     Components& components) {
  std::vector<Reporter> reporters =
      written.is(Kind::null)
          ? components.reporters(read_names("the default reporters", overrides.default_reporters))
          : components.reporters(written, /*may_be_left_out=*/true);
  std::vector<bool> requested(reporters.size(), false);
  for (const ReportRequest& request : overrides.reports) {
    for (Reporter& wanted : components.reporters(read_names("--report", {request.name}))) {
      std::size_t index = 0;
      while (index < reporters.size() &&
             (requested[index] ||
              reporters[index].invocation.component != wanted.invocation.component)) {
        ++index;
      }
      if (index == reporters.size()) reporters.push_back(std::move(wanted));
      requested.resize(reporters.size());
      requested[index] = true;
      if (const auto& path = request.path) {
        reporters[index].path = report_path(*path, fs::current_path());
        reporters[index].is_requested = true;
      }
    }
  }
  for (Reporter& reporter : reporters) {
    value::Value& params = reporter.invocation.call.params;
    const value::Value* details = params.find("details");
    if (overrides.details && details != nullptr && *details == false) params.set("details", true);
  }
  return reporters;
}

}  // namespace

Suite load(const fs::path& file, const Overrides& overrides, Catalog& catalog) {
  Diagnostics diagnostics(overrides.may_be_broken);
  Node document = read_document(file, diagnostics);
  const Node given = read_assignments("--var", overrides.vars, diagnostics);
  if (document.is(Kind::invalid)) diagnostics.raise();
  fill(document, overrides.filling);

  Variables variables(variable_definitions(document, given), diagnostics);
  const auto text_of = [&](const char* key, const std::string& fallback) {
    const Node node = variables.expand(document[key]);
    return diagnostics.expect(node, Kind::scalar, key) && !node.text.empty() ? node.shown()
                                                                             : fallback;
  };
  Suite suite{
      .name = text_of("name", file.stem()), .file = file, .folder = document.place.source->folder};
  suite.project = suite.folder;
  suite.title = overrides.title.value_or(text_of("title", suite.name));

  catalog.add_suite_folders(
      paths_in(variables.expand(document["plugin_path"]), "plugin_path", diagnostics));
  recipe_in(document, variables, diagnostics);  // for its mistakes, and the variables that it uses
  Components components(catalog, suite.folder, diagnostics);
  suite.cases = Entries(document, overrides, variables, components, catalog, diagnostics).read();
  suite.analyzers = components.analyzers(variables.expand(document["analyzers"]));
  suite.reporters = read_reporters(variables.expand(document["reporters"]), overrides, components);
  suite.secrets = variables.environment();
  report_unknown_variables(document, given, variables, diagnostics);
  diagnostics.raise();
  return suite;
}

Recipe read_recipe(const fs::path& file, const Names& vars) {
  Diagnostics diagnostics;
  const Node document = read_document(file, diagnostics);
  const Node given = read_assignments("--var", vars, diagnostics);
  if (document.is(Kind::invalid)) diagnostics.raise();
  Variables variables(variable_definitions(document, given), diagnostics);
  Recipe recipe = recipe_in(document, variables, diagnostics);
  diagnostics.raise();
  return recipe;
}

std::vector<Reporter> load_reporters(const Overrides& overrides, Catalog& catalog) {
  Diagnostics diagnostics;
  Components components(catalog, fs::current_path(), diagnostics);
  std::vector<Reporter> reporters = read_reporters({}, overrides, components);
  diagnostics.raise();
  return reporters;
}

Suite load_analyzers(const std::vector<results::PendingAnalyzer>& analyzers, Catalog& catalog) {
  // All else was expanded when the suite was read.
  const std::regex literal(R"(\$\{(?!env:))");
  value::Value list = value::encode(analyzers);
  rewrite_text(list, [&](const std::string& text) { return regex_replace(text, literal, "$$$&"); });

  Diagnostics diagnostics;
  Variables variables({.kind = Kind::map}, diagnostics);
  Suite suite{.folder = fs::current_path()};
  suite.analyzers =
      Components(catalog, suite.folder, diagnostics)
          .analyzers(variables.expand(to_node(list, option_place("the shards' analyzers"))));
  suite.secrets = variables.environment();
  diagnostics.raise();
  return suite;
}

}  // namespace harness::suite
