// A checked suite: the cases to run, and what to do with their results.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "protocol/messages.hpp"
#include "results/metrics.hpp"
#include "suite/catalog.hpp"

namespace harness::suite {

// A component with its parameters. The pointers are into the catalog.
struct Invocation {
  std::string use;
  const Plugin* plugin = nullptr;
  const protocol::Component* component = nullptr;  // null if the plugin is unusable
  protocol::Call call;
  value::Value shown = value::Map{};          // the parameters as results show them
  std::vector<std::string> given;             // the dotted paths that the user set
  std::vector<std::filesystem::path> inputs;  // what its path parameters name
  std::vector<std::string> commands;          // the texts of its `command` parameters
  bool has_python_source = false;             // a `source` parameter names a .py file
  std::optional<std::string> missing;         // what it lacks, in a suite that may be broken
};

inline std::vector<protocol::Call> calls_of(const std::vector<Invocation>& invocations) {
  std::vector<protocol::Call> calls;
  calls.reserve(invocations.size());
  for (const Invocation& invocation : invocations) calls.push_back(invocation.call);
  return calls;
}

struct Case {
  std::string id;
  std::optional<std::string> baseline;  // another case's id
  Invocation benchmark;
  results::Rules rules;
  std::map<std::string, std::string> env;
  std::map<std::string, std::string> shown_env;
  const Python* python = nullptr;  // in the catalog
  std::string shown_python;        // as results show it
  bool has_own_python = false;     // the user chose it
  bool in_python = false;          // its workers run inside that one
  bool is_relinked = false;        // the harness itself replaces its files
  std::optional<Ratio> threshold;
  std::vector<results::Budget> budgets;
  std::vector<Invocation> checks;
  std::optional<results::Outcome> skip_reason;  // why it can't be run at all

  // It may stand for cases with other ids, which its benchmark couldn't list.
  [[nodiscard]] bool is_unlisted() const {
    if (!skip_reason) return false;
    return benchmark.component == nullptr ? is_failure(skip_reason->status)
                                          : benchmark.component->expands;
  }
};

struct Reporter {
  Invocation invocation;
  // As the user gave it, if they did. "-" is standard output.
  std::optional<std::filesystem::path> path;
  bool is_requested = false;  // the path is from the command line
};

struct Suite {
  std::string name;
  std::string title;
  std::filesystem::path file;
  std::filesystem::path folder;
  std::filesystem::path project;  // the folder whose commit the results record
  std::vector<Case> cases;
  std::vector<Invocation> analyzers;
  std::vector<Reporter> reporters;
  std::map<std::string, std::string> secrets;  // what it read from the environment, by name
};

}  // namespace harness::suite
