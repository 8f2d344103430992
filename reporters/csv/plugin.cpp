// Which rows and columns a run or a comparison has.
#include <fmt/format.h>
#include <harness/plugin.hpp>

#include "base/text.hpp"
#include "csv/sheet.hpp"
#include "results/axes.hpp"
#include "results/comparison.hpp"
#include "support/measurements.hpp"

HARNESS_PLUGIN("csv", HARNESS_VERSION);

namespace harness::reporters {
namespace {

std::string findings_text(const std::vector<results::Finding>& findings) {
  std::string text;
  for (const auto& [check, severity, message] : findings) {
    text += fmt::format("{}{} [{}]: {}", text.empty() ? "" : " | ", value::name_of(severity), check,
                        message);
  }
  return text;
}

void add_row(Sheet& sheet, const std::string& id) {
  sheet.add_row();
  sheet.set("id", id);
  for (const results::Axis& axis : results::axes_of(id)) {
    const auto number = base::parse_float(axis.value);
    sheet.set("matrix." + axis.name, number ? value::Value(*number) : value::Value(axis.value));
  }
}

void set_interval(Sheet& sheet, const std::string& name, const std::optional<stats::Interval>& ci) {
  if (!ci) return;
  sheet.set(name + "_low", ci->low);
  sheet.set(name + "_high", ci->high);
}

void set_change(Sheet& sheet, const std::string& prefix, const results::Change& change) {
  sheet.set(prefix + "base", change.before);
  sheet.set(prefix + "new", change.after);
  sheet.set(prefix + "ratio", change.ratio);
  set_interval(sheet, prefix + "ci", change.ci);
}

Sheet sheet_of(const results::Results& run) {
  Sheet sheet(base::split(
      "id,use,status,median,ci95_low,ci95_high,mean,stddev,min,max,p10,p90,p99,cpu_time,"
      "peak_memory,setup_time,first_call_time,processes,samples,timing,sample_input,message,"
      "findings",
      ','));
  for (const results::Case& result : run.cases) {
    add_row(sheet, result.id);
    sheet.set("use", result.use);
    sheet.set("status", result.status);
    if (const auto& time = result.time) {
      results::Time::statistics(*time,
                                [&](const char* name, Seconds one) { sheet.set(name, one); });
      set_interval(sheet, "ci95", time->ci95);
      std::size_t samples = 0;
      for (const results::Process& process : result.processes) samples += process.samples.size();
      sheet.set("processes", result.processes.size());
      sheet.set("samples", samples);
      sheet.set("timing", result.timing);
    }
    if (const auto& relative = result.relative) {
      sheet.set("relative", relative->ratio);
      set_interval(sheet, "relative_ci", relative->ci);
      sheet.set("relative_to", relative->to);
    }
    sheet.set("cpu_time", result.cpu_time);
    sheet.set("peak_memory", result.peak_memory);
    sheet.set("setup_time", result.setup_time);
    sheet.set("first_call_time", result.first_call_time);
    sheet.set("sample_input", result.sample_input);
    sheet.set("message", result.message);
    sheet.set("findings", findings_text(result.findings));
    if (const auto& machine = result.machine) sheet.set("host", machine->host);
    sheet.set("params", result.params);
    sheet.set("counters", result.counters);
    for (const results::Range& range : result.ranges)
      sheet.set("ranges." + range.name, range.times.median);
  }
  return sheet;
}

Sheet sheet_of(const results::Comparison& comparison) {
  Sheet sheet(base::split(
      "id,metric,unit,verdict,fails,base,new,ratio,ci_low,ci_high,confidence,threshold,by_mean,"
      "mean_base,mean_new,mean_ratio,mean_ci_low,mean_ci_high,pairs,sample_input,reason,findings",
      ','));
  for (const results::Compared& compared : comparison.cases) {
    add_row(sheet, compared.id);
    sheet.set("metric", compared.metric);
    sheet.set("unit", compared.unit);
    sheet.set("verdict", compared.verdict);
    sheet.set("fails", compared.fails);
    set_change(sheet, "", compared.change);
    sheet.set("confidence", compared.confidence);
    sheet.set("threshold", compared.threshold);
    sheet.set("by_mean", compared.by_mean);
    if (compared.mean) set_change(sheet, "mean_", *compared.mean);
    sheet.set("pairs", compared.pairs);
    sheet.set("sample_input", compared.sample_input);
    sheet.set("reason", compared.reason);
    if (const auto& machine = compared.machine) sheet.set("host", machine->host);
    sheet.set("findings", findings_text(compared.findings));
  }
  return sheet;
}

// There may be millions, so they aren't gathered in a sheet.
void write_samples(const results::Results& run, Report& report) {
  report.write("id,process,sample,iterations,time\r\n");
  for (const results::Case& result : run.cases) {
    if (!result.time) continue;
    const std::string id = csv_field(result.id);
    for (std::size_t p = 0; p < result.processes.size(); ++p) {
      const results::Process& process = result.processes[p];
      std::string lines;
      for (std::size_t s = 0; s < process.samples.size(); ++s) {
        lines += fmt::format("{},{},{},{},{}\r\n", id, p + 1, s + 1, process.iterations,
                             process.samples[s]);
      }
      report.write(lines);
    }
  }
}

void csv(Report& report) {
  const auto document = measurements_in(report);
  const auto* run = std::get_if<results::Results>(&document);
  const bool by_sample = report.param<std::string>("rows") == "samples";
  if (by_sample && run == nullptr) report.skip("a comparison has no samples; use `rows: cases`");
  if (report.param<bool>("bom")) report.write("\ufeff");
  if (by_sample) return write_samples(*run, report);
  std::visit([&](const auto& one) { report.write(sheet_of(one).text()); }, document);
}

}  // namespace

HARNESS_REPORTER(csv)
    .help("A table of plain numbers, for spreadsheets and pandas")
    .extension("csv")
    .param("rows", "cases", "A row for each case, or for each sample")
    .choices({"cases", "samples"})
    .param("bom", true, "Starts with the byte order mark by which Excel knows UTF-8");

}  // namespace harness::reporters
