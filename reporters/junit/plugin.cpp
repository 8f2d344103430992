// JUnit XML, in the form that GitLab, Jenkins and GitHub's test reporters share.
#include <fmt/format.h>
#include <harness/plugin.hpp>

#include <algorithm>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "support/measurements.hpp"
#include "support/relative.hpp"
#include "support/verdicts.hpp"

HARNESS_PLUGIN("junit", HARNESS_VERSION);

namespace harness::reporters {
namespace {

struct Test {
  std::string name;
  std::string element;  // failure, error or skipped; empty for a pass
  std::string message;
  std::string output;
  std::string errors;  // the end of a failed process's standard error
  Seconds time{0};
};

// Fit for both attributes and content. XML can't hold control characters, U+FFFE or U+FFFF at all.
std::string escaped(const std::string& raw) {
  std::string safe;
  for (const char c : base::printable(base::only_utf8(raw))) {
    const bool is_special = std::string_view("&<>\"\n").find(c) != std::string_view::npos;
    safe += is_special ? fmt::format("&#{};", int{c}) : std::string(1, c);
  }
  for (const auto& [banned, spelt] :
       {std::pair("\uFFFE", "\\ufffe"), std::pair("\uFFFF", "\\uffff")}) {
    for (std::size_t at = 0; (at = safe.find(banned, at)) != std::string::npos;)
      safe.replace(at, 3, spelt);
  }
  return safe;
}

void add_findings(const std::vector<results::Finding>& findings, Test& test) {
  for (const auto& [check, severity, message] : findings) {
    test.output += fmt::format("{} [{}]: {}\n", value::name_of(severity), check, message);
    if (severity != results::Severity::error || test.element == "error") continue;
    test.element = "failure";
    test.message += (test.message.empty() ? "" : "\n") + message;
  }
}

std::vector<Test> tests_of(const results::Results& run) {
  std::vector<Test> tests;
  for (const results::Case& result : run.cases) {
    Test test{.name = result.id,
              .message = result.message,
              .output = fmt::format("{}: {}\n", case_label(result), headline(result))};
    if (result.status != results::Status::ok)
      test.element = is_failure(result.status) ? "error" : "skipped";
    if (result.relative) test.output += relative_sentence(*result.relative) + '\n';
    if (result.time) test.time = result.time->median;
    add_findings(result.findings, test);
    test.output += result.stderr_tail;
    test.errors = base::trim(result.stderr_tail);
    tests.push_back(std::move(test));
  }
  Test whole{.name = "the run as a whole"};
  if (!run.complete) whole = {whole.name, "error", "the run was interrupted"};
  add_findings(run.findings, whole);
  if (!whole.element.empty()) tests.push_back(std::move(whole));
  return tests;
}

std::vector<Test> tests_of(const results::Comparison& comparison) {
  using results::Verdict;
  std::vector<Test> tests;
  for (const results::Compared& compared : comparison.cases) {
    Test test{.name = compared_label(compared), .message = verdict_text(compared)};
    for (const std::string& part : {change_text(compared), explanation(compared)}) {
      if (!part.empty()) test.message += ": " + part;
    }
    test.output = test.message;
    if (compared.fails) {
      test.element = compared.verdict == Verdict::failed ? "error" : "failure";
    } else if (compared.verdict != Verdict::same && compared.verdict != Verdict::faster) {
      test.element = "skipped";  // nothing was shown either way
    }
    test.output += '\n';
    add_findings(compared.findings, test);
    tests.push_back(std::move(test));
  }
  return tests;
}

std::string xml(const std::string& title, const std::vector<Test>& tests) {
  const auto count = [&](const char* element) {
    return std::ranges::count(tests, element, &Test::element);
  };
  std::string text =
      fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="{}" tests="{}" failures="{}" errors="{}" skipped="{}">
)",
                  escaped(title), tests.size(), count("failure"), count("error"), count("skipped"));
  for (const Test& test : tests) {
    text += fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.9f}\">\n",
                        escaped(title), escaped(test.name), test.time.count());
    if (!test.element.empty()) {
      // GitLab shows this element's content, and neither its message nor system-out.
      const std::string cause = test.message + (test.errors.empty() ? "" : '\n' + test.errors);
      text += fmt::format("      <{0} message=\"{1}\">{2}</{0}>\n", test.element,
                          escaped(test.message), escaped(cause));
    }
    text +=
        fmt::format("      <system-out>{}</system-out>\n    </testcase>\n", escaped(test.output));
  }
  return text + "  </testsuite>\n</testsuites>\n";
}

void junit(Report& report) {
  std::visit([&](const auto& document) { report.write(xml(document.title, tests_of(document))); },
             measurements_in(report));
}

}  // namespace

HARNESS_REPORTER(junit).help("JUnit XML, with a test for each case").extension("xml");

}  // namespace harness::reporters
