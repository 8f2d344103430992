#include "worker/services.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <type_traits>

#include "base/encoding.hpp"
#include "host/abi_structs.hpp"
#include "platform/scheduling.hpp"
#include "worker/context.hpp"
#include "worker/destination.hpp"
#include "worker/document_feed.hpp"
#include "worker/gpu_work.hpp"
#include "worker/measurement.hpp"
#include "worker/session.hpp"

namespace harness::worker {
namespace {

using host::text;

constexpr unsigned max_logs = 1000;

std::string& last_error() {
  thread_local std::string message;
  return message;
}

// Fails a call and keeps the earlier error.
struct AlreadyFailed : std::exception {};

// No exception may reach the plugin. A failed call returns HARNESS_FAILED, or zero or null where it
// has a result.
template <class Call>
auto attempt(Call call) noexcept {
  using Result = decltype(call());
  try {
    if constexpr (std::is_void_v<Result>) {
      call();
      return harness_status{HARNESS_OK};
    } else {
      return call();
    }
  } catch (const AlreadyFailed&) {  // NOLINT(bugprone-empty-catch): the earlier error stands
  } catch (const BodyFailed&) {
    if (last_error().empty()) last_error() = "the body failed without saying why";
  } catch (const std::exception& error) {
    last_error() = error.what();
  }
  if constexpr (std::is_void_v<Result>) {
    return harness_status{HARNESS_FAILED};
  } else {
    return Result{};
  }
}

const harness_value& node(const harness_value* value) {
  if (value == nullptr) throw AlreadyFailed();
  return *value;
}

Arguments& owner(const harness_value* value) { return *node(value).owner; }

template <class T>
T& only_for(const char* role, T* ability) {
  if (ability == nullptr) throw std::runtime_error(fmt::format("only {} can do that", role));
  return *ability;
}

void add_values(harness_host& table) {
  table.param = [](harness_context* context, const char* name) {
    return attempt([&] {
      if (context->call.params.find(text(name)) == nullptr) {
        throw std::runtime_error(fmt::format("'{}' reads the parameter '{}' but doesn't declare it",
                                             context->call.component, text(name)));
      }
      return &context->params.find(context->params.root(), name);
    });
  };
  table.parse_json = [](harness_context* context, const char* json) {
    return attempt([&] { return json == nullptr ? nullptr : &context->parse(json); });
  };
  table.value_kind = [](const harness_value* value) {
    return attempt([&] { return Arguments::kind(node(value)); });
  };
  table.value_name = [](const harness_value* value) {
    return attempt([&] { return node(value).path.c_str(); });
  };
  table.value_bool = [](const harness_value* value, int* result) {
    return attempt([&] { *result = owner(value).as_bool(node(value)) ? 1 : 0; });
  };
  table.value_int = [](const harness_value* value, std::int64_t* result) {
    return attempt([&] { *result = owner(value).as_int(node(value)); });
  };
  table.value_float = [](const harness_value* value, double* result) {
    return attempt([&] { *result = owner(value).as_float(node(value)); });
  };
  table.value_string = [](const harness_value* value) {
    return attempt([&] { return owner(value).as_string(node(value)).c_str(); });
  };
  table.value_path = [](const harness_value* value) {
    return attempt([&] { return owner(value).as_path(node(value)).c_str(); });
  };
  table.value_json = [](const harness_value* value) {
    return attempt([&] { return owner(value).as_json(node(value)).c_str(); });
  };
  table.value_size = [](const harness_value* value) {
    return attempt([&] { return Arguments::size(node(value)); });
  };
  table.value_at = [](const harness_value* value, std::size_t index) {
    return attempt([&] { return &owner(value).at(node(value), index); });
  };
  table.value_key = [](const harness_value* value, std::size_t index) {
    return attempt([&] { return Arguments::key(node(value), index).c_str(); });
  };
  table.value_find = [](const harness_value* value, const char* key) {
    return attempt([&] { return &owner(value).find(node(value), text(key)); });
  };
}

void add_finding(const harness_context& context, std::uint32_t level, const char* check,
                 const char* message) {
  auto severity = static_cast<results::Severity>(std::min<std::uint32_t>(level, HARNESS_ERROR));
  if (severity != results::Severity::info) severity = context.call.severity.value_or(severity);
  const auto kept = session().ledger.add(
      results::Finding{check == nullptr ? context.call.component : check, severity, text(message)});
  if (kept) session().channel.send(protocol::Tag::finding, *kept);
}

void send_log(std::uint32_t level, const char* message) {
  const unsigned sent = session().logs_sent++;
  if (sent > max_logs) return;
  session().channel.send(protocol::Tag::log,
                         sent < max_logs
                             ? protocol::Log{level, text(message)}
                             : protocol::Log{level, "later messages of this process are dropped"});
}

void add_reporting(harness_host& table) {
  table.fail = [](harness_context* context, const char* message) {
    attempt([&] { context->fail(text(message)); });
  };
  table.skip = [](harness_context* context, const char* reason) {
    attempt([&] { context->skip(text(reason)); });
  };
  table.log = [](std::uint32_t level, const char* message) {
    attempt([&] { send_log(level, message); });
  };
  table.finding = [](harness_context* context, std::uint32_t level, const char* check,
                     const char* message) {
    attempt([&] { add_finding(*context, level, check, message); });
  };
  table.section = [](harness_context* /*context*/, const char* json) {
    return attempt([&] {
      try {
        session().ledger.add(value::decode_json<results::Section>(base::only_utf8(text(json))));
      } catch (const value::FormatError& error) {
        throw std::runtime_error(fmt::format("a section isn't valid: {}", error.what()));
      }
    });
  };
}

void set_counter(const harness_counter& counter) {
  const auto better = counter.better <= HARNESS_BETTER_HIGHER
                          ? static_cast<results::Better>(counter.better)
                          : results::Better::neither;
  session().ledger.set_counter(
      text(counter.name), {counter.value, {text(counter.unit), better}, counter.per_second != 0});
}

void add_benchmarks(harness_host& table) {
  table.measure = [](harness_context* context, const harness_body* body) {
    const harness_status status =
        attempt([&] { only_for("a benchmark", context->measurement).measure(host::widen(body)); });
    // A plugin that ignores the status mustn't pass with half a measurement.
    if (status != HARNESS_OK) attempt([&] { context->fail(last_error()); });
    return status;
  };
  table.report_time = [](harness_context* context, double seconds, std::uint64_t iterations) {
    return attempt([&] {
      only_for("a benchmark", context->measurement).report_time(Seconds(seconds), iterations);
    });
  };
  table.report_usage = [](harness_context* context, const harness_usage* usage) {
    return attempt(
        [&] { only_for("a benchmark", context->measurement).report_usage(host::widen(usage)); });
  };
  table.use_gpu = [](harness_context* context, const char* id) {
    return attempt([&] { only_for("a benchmark", context->measurement).gpus().add(text(id)); });
  };
  table.run_alone = [](harness_context* context) {
    return attempt([&] { only_for("a benchmark", context->measurement).run_alone(); });
  };
  table.gpu_work = [](harness_context* context, double bytes, double flops, const char* precision) {
    return attempt([&] {
      only_for("a benchmark", context->measurement);
      report_gpu_work(session().ledger, bytes, flops, precision == nullptr ? "fp32" : precision);
    });
  };
  table.purpose = [](harness_context* context, double* seconds, std::uint64_t* calls) {
    if (calls != nullptr) *calls = context->task.plan.calls;
    if (seconds != nullptr) *seconds = context->task.plan.length.count();
    return static_cast<std::uint32_t>(context->task.plan.purpose);
  };
  table.counter = [](harness_context* context, const harness_counter* counter) {
    return attempt([&] {
      only_for("a benchmark", context->measurement);
      set_counter(host::widen(counter));
    });
  };
  table.mark_sample = [](harness_context* /*context*/, const char* description) {
    attempt([&] {
      session().ledger.mark_sample(text(description));
      session().channel.send(protocol::Tag::sample_input, text(description));
    });
  };
  table.library = [](harness_context* /*context*/, const char* name, const char* version) {
    attempt([&] { session().ledger.set_library(text(name), text(version)); });
  };
  table.data = [](harness_context* /*context*/, const char* name, const char* json) {
    return attempt([&] {
      session().ledger.set_data(text(name), value::parse_json(base::only_utf8(text(json))));
    });
  };
  table.python = [](harness_context* context) { return context->task.python.c_str(); };
  table.call_python = [](harness_context* context, const char* function, const char* argument) {
    return attempt([&] {
      const CallPython call = session().runtime.call_python;
      if (call == nullptr) throw std::runtime_error("this worker doesn't run inside Python");
      const char* const result =
          call(&services(), context, function, argument == nullptr ? "null" : argument);
      if (result == nullptr) throw std::runtime_error("the Python function failed");
      return result;
    });
  };
  table.unpin_thread = platform::unpin_thread;
  table.threads = [](harness_context* context) {
    return static_cast<std::uint32_t>(context->task.rules.thread_count());
  };
  table.case_id = [](harness_context* context) { return context->task.case_id.c_str(); };
  table.iterations_before = [](harness_context* context) {
    return context->task.progress.iterations;
  };
  table.serial = [](harness_context* context) { return context->task.serial ? 1U : 0U; };
  table.add_case = [](harness_context* context, const char* name, const char* params) {
    return attempt([&] {
      only_for("an expand function", context->added)
          .push_back({text(name), value::parse_json(params == nullptr ? "{}" : params)});
    });
  };
}

void expect_before_watch(const harness_context& context) {
  if (!context.watch) {
    throw std::runtime_error("only a checker or tracer can do that, and only until it has watched");
  }
}

void add_events(harness_host& table) {
  table.range_begin = [](const char* name) {
    attempt([&] { session().ranges.begin(name == nullptr ? "" : name); });
  };
  table.range_begin_numbered = [](const char* name, std::int64_t number) {
    attempt([&] { session().ranges.begin(name == nullptr ? "" : name, number); });
  };
  table.range_end = [] { attempt([] { session().ranges.end(); }); };
  table.range_time = [](const char* name, double seconds) {
    attempt([&] { session().ranges.add({.name = name, .seconds = seconds}); });
  };
  table.range_span = [](const harness_span* span) {
    attempt([&] { session().ranges.add(host::widen(span)); });
  };
  table.publish = [](const harness_event* event) {
    attempt([&] { session().bus.publish(host::widen(event)); });
  };
  table.subscribe = [](harness_context* context, std::uint64_t kinds, harness_listener listener,
                       void* user) {
    return attempt([&] {
      expect_before_watch(*context);
      context->subscribed |= kinds;
      session().bus.subscribe({kinds, listener, user, context});
    });
  };
  table.watch = [](harness_context* context, std::uint64_t steps) {
    return attempt([&] {
      expect_before_watch(*context);
      std::exchange(context->watch, nullptr)(steps);
    });
  };
  table.position = [](std::uint32_t* stage, std::uint64_t* step) {
    *stage = session().bus.stage();
    *step = session().bus.step();
  };
}

void add_documents(harness_host& table) {
  table.document = [](harness_context* context) {
    return attempt([&] { return only_for("an analyzer or reporter", context->feed).document(); });
  };
  table.next_update = [](harness_context* context) {
    return attempt([&] { return only_for("a reporter", context->feed).next_update(); });
  };
  table.write = [](harness_context* context, const char* bytes, std::size_t length) {
    return attempt([&] { only_for("a reporter", context->destination).write({bytes, length}); });
  };
  table.spool = [](harness_context* context) {
    return context->call.spool ? context->call.spool->c_str() : nullptr;
  };
  table.terminal_columns = [](harness_context* context) {
    return attempt([&] { return only_for("a reporter", context->destination).terminal_columns(); });
  };
}

}  // namespace

const harness_host& services() {
  static const harness_host instance = [] {
    harness_host table{.size = sizeof(harness_host),
                       .abi_version = HARNESS_ABI_VERSION,
                       .listening = session().bus.listening(),
                       .last_error = [] { return last_error().c_str(); }};
    add_values(table);
    add_reporting(table);
    add_benchmarks(table);
    add_events(table);
    add_documents(table);
    return table;
  }();
  return instance;
}

}  // namespace harness::worker
