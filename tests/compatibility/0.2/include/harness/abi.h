/* The plugin ABI, in plain C99. C++ plugins include plugin.hpp, which wraps it.
 *
 * A plugin is a shared library that exports one function, harness_plugin_entry(). It returns a
 * list of components: benchmarks, checkers, analyzers and reporters. The host calls a component's
 * `run` once in a process of its own, and `run` calls back through the harness_host table.
 *
 * Rules that hold throughout:
 *  - A struct that starts with `size` only ever grows at its end. Set `size` to its sizeof and zero
 *    what you don't use. The reader treats fields beyond `size` as zero.
 *  - Nothing is freed on the other side. The host copies what it keeps of an argument before the
 *    call returns. What the host returns is the host's, and lives until `run` returns unless its
 *    comment says otherwise.
 *  - No exception or longjmp crosses the border, in either direction.
 *  - Strings are NUL-terminated UTF-8. Times are seconds.
 *  - [main] marks a call that must come from the thread that runs `run`, and [any] one that may
 *    come from any thread. Either may be made only until `run` returns.
 */
#ifndef HARNESS_ABI_H
#define HARNESS_ABI_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size): this is C */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Changes only if a plugin built against an older header can no longer work. */
#define HARNESS_ABI_VERSION 1

#define HARNESS_EXPORT __attribute__((visibility("default")))

typedef int32_t harness_status;
enum { HARNESS_OK = 0, HARNESS_FAILED = 1 };

enum {
  HARNESS_ROLE_BENCHMARK = 1,
  HARNESS_ROLE_CHECKER = 2,
  HARNESS_ROLE_ANALYZER = 3,
  HARNESS_ROLE_REPORTER = 4
};

enum { HARNESS_INFO = 0, HARNESS_WARNING = 1, HARNESS_ERROR = 2 };

enum {
  HARNESS_LOG_DEBUG = 0,
  HARNESS_LOG_INFO = 1,
  HARNESS_LOG_WARNING = 2,
  HARNESS_LOG_ERROR = 3
};

enum { HARNESS_BETTER_NEITHER = 0, HARNESS_BETTER_LOWER = 1, HARNESS_BETTER_HIGHER = 2 };

enum {
  HARNESS_VALUE_NULL = 0,
  HARNESS_VALUE_BOOL = 1,
  HARNESS_VALUE_INT = 2,
  HARNESS_VALUE_FLOAT = 3,
  HARNESS_VALUE_STRING = 4,
  HARNESS_VALUE_LIST = 5,
  HARNESS_VALUE_MAP = 6
};

/* Kinds of event. They are bits, so that a set of kinds is their OR. */
enum {
  HARNESS_EVENT_RANGE_BEGIN = 1,
  HARNESS_EVENT_RANGE_END = 2,
  HARNESS_EVENT_OP = 4,
  HARNESS_EVENT_COMPILE = 8,
  /* A runtime says that it publishes what the compiler `name` does, so that silence means that
   * nothing was compiled. Only while this is wanted does it watch those that are costly to. */
  HARNESS_EVENT_COMPILER = 16,
  /* From the host: "set-up", "warm-up", "timed", "untimed" or "teardown", a numbered "sample" in
   * one of them, or a numbered "step", which is a call of the body. A sample of over 100 calls has
   * no steps. They nest with ranges: one that is open across them is ended and begun again. */
  HARNESS_EVENT_STAGE_BEGIN = 32,
  HARNESS_EVENT_STAGE_END = 64,
  /* From the host: a harness_span, with its track as the `scope`. */
  HARNESS_EVENT_SPAN = 128,
  /* From a runtime whose ops can't be watched one by one. Either `outputs` holds what the function
   * `name` returned, or the runtime itself saw the op `name` make what `cause` says: NaN or Inf. */
  HARNESS_EVENT_NUMBERS = 256
};

enum {
  HARNESS_STAGE_SETUP = 0,
  HARNESS_STAGE_WARMUP = 1,
  HARNESS_STAGE_TIMED = 2,
  HARNESS_STAGE_UNTIMED = 3, /* a checker's steps, or the calls that ranges are collected from */
  HARNESS_STAGE_TEARDOWN = 4
};

/* One call of one component: its parameters and what it has reported so far. */
typedef struct harness_context harness_context;

/* A parameter, a part of one, or a part of a parsed JSON document. */
typedef struct harness_value harness_value;

/* Returning HARNESS_FAILED fails the component, with the message given to fail(), or else that of
 * the last host call that failed on this thread. */
typedef harness_status (*harness_function)(void* user, harness_context* context);

/* An element of a list that ends with a NULL name. This struct never grows. */
typedef struct harness_pair {
  const char* name;
  const char* value;
} harness_pair;

/* A declared parameter. Suites are checked against it before anything runs. */
typedef struct harness_param {
  size_t size;
  const char* name;
  /* bool, int, float, string, path (must exist), output (a path that needn't), source (a path that
   * may end in :NAME), command (text whose programs and scripts --resume checks for changes),
   * duration (read as seconds), any, list<T>, map<T>, or alternatives such as string|list<string>.
   */
  const char* type;
  /* The default as JSON text. "null" makes the parameter optional, and NULL makes it required. */
  const char* default_json;
  const char* help;
  /* NULL, or a NULL-terminated list: the only values of a string, or the names that a path takes
   * besides files. */
  const char* const* choices;
  const double* minimum; /* NULL, or the least that each number may be */
  const double* maximum; /* NULL, or the most */
  /* Benchmarks: NULL, or a JSON list. Unless the suite sets the parameter, that is a matrix axis.
   */
  const char* sweep_json;
} harness_param;

/* Body flag: each sample does different work, such as loading another item of a dataset. Their
 * spread then raises no warning, and ranges are collected from as many samples as were timed. */
enum { HARNESS_BODY_VARIES = 1 };

/* Body flag: the benchmark counts on how often it is called. Each process calls it just as the
 * body's `exact_` fields say, whatever the suite's rules are, and collects no ranges. */
enum { HARNESS_BODY_EXACT = 2 };

/* Body flag: each call repeats the work by itself, as purpose() says, and reports the
 * time. Under `samples: 1`, a process that takes turns is then still called several times. */
enum { HARNESS_BODY_REPEATS = 4 };

/* Body flag, with HARNESS_BODY_EXACT: the work is over, and each call only reports a recorded part
 * of it. Ranges are collected from as many calls again, and tracers hear of no samples. */
enum { HARNESS_BODY_RECORDED = 8 };

/* What a measuring process is for. */
enum {
  HARNESS_PURPOSE_TIMING = 0,
  HARNESS_PURPOSE_TURNS = 1,    /* it takes short turns with the other side of a comparison */
  HARNESS_PURPOSE_LONG_RUN = 2, /* it makes many calls in a row, to meet rare stalls */
  HARNESS_PURPOSE_PROFILE = 3   /* its times are dropped, and its data `profile` is read */
};

/* What one call used, where the host can't see it: in another process, or among untimed work. A
 * negative number stands for "unknown". */
typedef struct harness_usage {
  size_t size;
  double cpu_seconds;
  /* The CPU time again, if the work ran on one thread that never waited for anything. */
  double busy_seconds;
  double peak_bytes;
  /* If above 0, the process's set-up time. It is for a body whose work was recorded in its set-up.
   */
  double setup_seconds;
} harness_usage;

/* What measure() times. The host calls these on the thread that called measure(), and stops at
 * the first that fails. */
typedef struct harness_body {
  size_t size;
  void* user;
  /* Does the work `iterations` times. */
  harness_status (*run)(void* user, uint64_t iterations);
  /* Optional. Returns once the device has finished all the work given to it. */
  harness_status (*sync)(void* user);
  /* Optional. Runs untimed before every sample, those of the warm-up included. */
  harness_status (*before_sample)(void* user);
  /* 0, or a number of calls of which every sample takes a multiple. */
  uint64_t cycle;
  /* 0, or the iterations that one call counts as. */
  uint64_t iterations_per_call;
  /* 0, or under the rule `samples: auto`, how many samples the case's processes take between them.
   */
  uint64_t total_samples;
  uint64_t flags; /* HARNESS_BODY_* */
  uint64_t exact_warmup_calls;
  uint64_t exact_samples;
  uint64_t exact_calls_per_sample;
  /* Optional. Runs untimed before every sample, after `before_sample`, and gets ready for that many
   * calls. They may come in several calls of `run`. Under `iterations: auto` a sample is still
   * several calls, but no more than this can get ready in about 10 ms. */
  harness_status (*before_calls)(void* user, uint64_t calls);
  /* 0, or how long `iterations: auto` makes a sample off a GPU, in place of 100 microseconds. */
  double sample_seconds;
  /* Optional. Runs untimed after every sample, before any other process has its turn. */
  harness_status (*after_sample)(void* user);
} harness_body;

typedef struct harness_counter {
  size_t size;
  const char* name;
  double value;
  const char* unit; /* may be NULL. Reports scale "s", "B", "B/s" and "1/s". */
  uint32_t better;  /* HARNESS_BETTER_* */
  /* Non-zero: `value` is an amount per iteration, and the counter is that amount per second. */
  uint32_t per_second;
} harness_counter;

/* Tensor flag: it is one of the model's own weights or constants, and not data. */
enum { HARNESS_TENSOR_PARAMETER = 1 };

/* A tensor that an event mentions. It is valid only while the event is being delivered. */
typedef struct harness_tensor {
  size_t size;
  const char* dtype; /* NumPy's name for it, or "bfloat16" */
  const int64_t* shape;
  size_t rank;
  /* Optional. Returns the elements, dense and row-major in host memory that the publisher owns,
   * or NULL if they can't be read. It may wait for the device, so call it only when needed. */
  const void* (*read)(void* user);
  void* user;
  uint64_t
      flags; /* HARNESS_TENSOR_*. An older publisher's tensor ends before it, as `size` says. */
} harness_tensor;

/* Something that happened in a runtime. Any string but `name` may be NULL. */
typedef struct harness_event {
  size_t size;
  uint64_t kind;     /* one HARNESS_EVENT_* */
  const char* name;  /* the op, the range, or what was compiled */
  const char* scope; /* where in the model: a module path or a graph node */
  const char* phase; /* "forward", "backward", "optimizer"... */
  const char* cause; /* why it was compiled, or the forward op that a backward one belongs to */
  double seconds;    /* how long it took; 0 if unknown */
  const harness_tensor* const* inputs;
  size_t input_count;
  const harness_tensor* const* outputs;
  size_t output_count;
  const int64_t* number; /* NULL, or that of a sample, a step or a numbered range */
  double ended;          /* a span's */
} harness_event;

/* A range that a device or another process timed, and that is over. */
typedef struct harness_span {
  size_t size;
  const char* name;
  const char* track; /* who ran it, as timelines should call them; NULL stands for "device" */
  /* NULL puts it inside this thread's open range. Otherwise the names of the ranges around it on
   * its track, outermost first, NULL-terminated. */
  const char* const* parents;
  double seconds;
  /* By C++'s steady_clock, which on Linux is CLOCK_MONOTONIC. 0 stands for now, and -1 keeps it off
   * the timelines, as suits a sum of several ranges. */
  double ended;
} harness_span;

/* Called on the publisher's thread, never for two events at once. Other publishers wait meanwhile,
 * so neither a listener nor a tensor's read() may wait for one. Events that the listener's own
 * thread publishes are dropped. The event is valid until the listener returns. */
typedef void (*harness_listener)(void* user, const harness_event* event);

/* The host's services. The table lives as long as the process. A call that fails returns
 * HARNESS_FAILED or NULL, and last_error() says why. Given a NULL value, a value_* call fails and
 * keeps the earlier error, so calls can be chained and checked once. */
typedef struct harness_host {
  size_t size;
  uint64_t abi_version;

  /* [any] The kinds of event that someone wants now. Load it atomically, and skip publish() and
   * range_begin() while the kind's bit is clear. */
  const uint64_t* listening;

  /* [any] Why this thread's last failed call failed. Valid until its next one fails. */
  const char* (*last_error)(void);

  /* Values: every role. The user is warned of what a suite sets and its benchmark never reads. */

  /* [any] A declared parameter. An optional one that wasn't set is HARNESS_VALUE_NULL. */
  const harness_value* (*param)(harness_context* context, const char* name);
  /* [any] Parses JSON text, such as document()'s. */
  const harness_value* (*parse_json)(harness_context* context, const char* text);
  /* [any] HARNESS_VALUE_*. */
  uint32_t (*value_kind)(const harness_value* value);
  /* [any] The dotted path, for messages. */
  const char* (*value_name)(const harness_value* value);
  /* [any] A scalar as the type asked for. These fail if the text written isn't of that type. */
  harness_status (*value_bool)(const harness_value* value, int* result);
  harness_status (*value_int)(const harness_value* value, int64_t* result);
  harness_status (*value_float)(const harness_value* value, double* result);
  const char* (*value_string)(const harness_value* value);
  /* [any] A scalar as an absolute path, resolved from where it was written. "" if null or "". */
  const char* (*value_path)(const harness_value* value);
  /* [any] The whole value as JSON text. */
  const char* (*value_json)(const harness_value* value);
  /* [any] The number of elements of a list or map, and 0 for anything else. */
  size_t (*value_size)(const harness_value* value);
  /* [any] An element of a list or map, in the order written, and a map's key for it. */
  const harness_value* (*value_at)(const harness_value* value, size_t index);
  const char* (*value_key)(const harness_value* value, size_t index);
  /* [any] A map's element. */
  const harness_value* (*value_find)(const harness_value* value, const char* key);

  /* Saying things: every role. */

  /* [any] Fails or skips the component, whatever `run` returns. The first call wins. A checker
   * or tracer that fails fails its case, and one that skips leaves the case to go on. */
  void (*fail)(harness_context* context, const char* message);
  void (*skip)(harness_context* context, const char* reason);
  /* [any] Logs at a HARNESS_LOG_* level. Levels below warning show only under -v. */
  void (*log)(uint32_t level, const char* message);
  /* [any] Reports a finding of HARNESS_INFO, _WARNING or _ERROR severity; an error fails the gate.
   * `check` names its kind, and NULL stands for the component's name. A benchmark's "unused-gpu"
   * says why it ran on the CPU, and the way out. It is dropped unless a GPU did go unused. */
  void (*finding)(harness_context* context, uint32_t severity, const char* check,
                  const char* message);
  /* [any] Adds a table or list to the reports, as JSON text in the results' `section` format.
   * It replaces one of the same title, and a case keeps its first process's. */
  harness_status (*section)(harness_context* context, const char* json);

  /* Benchmarks. */

  /* [main] Warms up and times the body. Call it once, after set-up; a benchmark that never calls
   * it only reports facts. */
  harness_status (*measure)(harness_context* context, const harness_body* body);
  /* [main] From the body's `run` or `sync`: this sample's time is the sum of the `seconds` given
   * here, not the clock's. A non-zero sum of `iterations` replaces its iteration count likewise. */
  harness_status (*report_time)(harness_context* context, double seconds, uint64_t iterations);
  /* [any] Sets a counter. The last value counts, and the report has the median over processes. */
  harness_status (*counter)(harness_context* context, const harness_counter* counter);
  /* [any] Says that the input is a generated sample and not the user's, and describes it. */
  void (*mark_sample)(harness_context* context, const char* description);
  /* [any] The case's `threads` rule, or else the number of its `cpus`, or else 0. */
  uint32_t (*threads)(harness_context* context);
  /* [main] From `expand` only: adds the case ID/`name`, with the parameters in the JSON object
   * `params_json` in place of its own. */
  harness_status (*add_case)(harness_context* context, const char* name, const char* params_json);

  /* Ranges and events. */

  /* [any] Opens and closes a range. Ranges nest on their thread, and each begin needs its end. */
  void (*range_begin)(const char* name);
  void (*range_end)(void);
  /* [any] Adds a range that a device timed, inside this thread's open range. */
  void (*range_time)(const char* name, double seconds);
  /* [any] Delivers an op, numbers, compile or compiler event to its subscribers, then returns. */
  void (*publish)(const harness_event* event);
  /* [main] Checkers and tracers, before watch(): hear events of the given kinds until it ends. */
  harness_status (*subscribe)(harness_context* context, uint64_t kinds, harness_listener listener,
                              void* user);
  /* [main] Checkers and tracers, once: runs the benchmark, from set-up to teardown. For a checker
   * that is a warm-up and at least `steps` calls of the body; a tracer's `steps` is ignored.
   * A checker then hears again, in HARNESS_STAGE_TIMED, up to 100 of the compilations of the
   * measuring process that had the most after its warm-up. */
  harness_status (*watch)(harness_context* context, uint64_t steps);
  /* [any] Where the benchmark is: its HARNESS_STAGE_*, and the sample within it, from 0. */
  void (*position)(uint32_t* stage, uint64_t* step);

  /* Analyzers and reporters. */

  /* [main] The results or comparison as JSON text; its "schema" says which. A live reporter waits
   * here for the run to end. */
  const char* (*document)(harness_context* context);
  /* [main] Live reporters: waits for the next update, a JSON object that is valid until the next
   * call. Returns NULL when the run has ended. */
  const char* (*next_update)(harness_context* context);
  /* [main] Reporters: appends to the report. A file appears, whole, when `run` has succeeded. */
  harness_status (*write)(harness_context* context, const char* bytes, size_t length);
  /* [main] Reporters: the width of the terminal that write() goes to, or 0 if it isn't one. */
  uint32_t (*terminal_columns)(harness_context* context);

  /* Every role. */

  /* [any] Lets this thread run on all of the case's CPUs, though its starter was bound to one. */
  void (*unpin_thread)(void);

  /* Benchmarks. */

  /* [any] The id of the case that this process measures or checks. */
  const char* (*case_id)(harness_context* context);
  /* [any] The timed iterations of the case's earlier processes. Both sides of a pair get the same.
   */
  uint64_t (*iterations_before)(harness_context* context);
  /* [any] Non-zero under --debug: do on the calling thread what other threads or processes would.
   */
  uint32_t (*serial)(harness_context* context);

  /* Ranges and events. */

  /* [any] As range_begin(), for one of a series. Timelines show the number, and results add the
   * series up under its name. */
  void (*range_begin_numbered)(const char* name, int64_t number);
  /* [any] As range_time(), with a place on a timeline. */
  void (*range_span)(const harness_span* span);

  /* [any] A reporter and its tracer: a folder in which each process of the run may leave a file for
   * the report. It may not exist yet. NULL outside `harness run`, where nothing is traced. */
  const char* (*spool)(harness_context* context);

  /* Benchmarks. */

  /* [any] Records the version of a library that was found at run time. */
  void (*library)(harness_context* context, const char* name, const char* version);
  /* [any] Stores JSON text as this process's `data.NAME` in the results. It is for analyzers. Of
   * the reports only the HTML shows any: `profile` and `parts`, as docs/results.md says. */
  harness_status (*data)(harness_context* context, const char* name, const char* json);
  /* [any] The case's Python, as a program to run, or "" if there is none. */
  const char* (*python)(harness_context* context);
  /* [main] In a worker that runs inside Python: calls `function`, a MODULE:NAME in the harness's
   * own package, with this context and `argument_json`. Returns its result as JSON text, which is
   * valid until the next call. NULL means that the function failed or skipped the component, or
   * that this is no such worker. */
  const char* (*call_python)(harness_context* context, const char* function,
                             const char* argument_json);
  /* [any] A HARNESS_PURPOSE_*. Unless they are NULL, `seconds` gets how long a long run or a
   * profile lasts, and `calls` how often a body that repeats its work should do so. Either may get
   * 0. */
  uint32_t (*purpose)(harness_context* context, double* seconds, uint64_t* calls);
  /* [main] From the body's `run`: these replace the host's own figures. Times add up over a sample.
   */
  harness_status (*report_usage)(harness_context* context, const harness_usage* usage);
  /* [main] Names a GPU that the benchmark uses, by its UUID as nvidia-smi writes it, or else by any
   * name. One on which this process has a CUDA context is found without this. The host reads the
   * GPU's state at each call, so a body whose work is recorded calls it as that goes on. */
  harness_status (*use_gpu)(harness_context* context, const char* id);
  /* [main] Once CUDA has started: what one iteration moves and computes, or 0. They are reported as
   * rates, and as shares of the GPU's peaks. `precision` is fp64, fp32, tf32, fp16 or bf16. */
  harness_status (*gpu_work)(harness_context* context, double bytes, double flops,
                             const char* precision);
  /* [main] Before measure(): no process that this one is compared with starts until it has ended.
   */
  harness_status (*run_alone)(harness_context* context);
} harness_host;

/* Component flag: the reporter starts with the run and receives updates. */
enum { HARNESS_COMPONENT_LIVE = 1 };

/* Component flag: the plugin's name alone means this one, though others have the same role. */
enum { HARNESS_COMPONENT_DEFAULT = 8 };

/* Component flags: the benchmark's workers run inside the case's Python. With the second, that is
 * only when a parameter of the type `source` names a .py file. */
enum { HARNESS_COMPONENT_IN_PYTHON = 2, HARNESS_COMPONENT_IN_PYTHON_FOR_PY_SOURCE = 4 };

typedef struct harness_component {
  size_t size;
  uint32_t role;  /* HARNESS_ROLE_*; a host ignores a role that it doesn't know */
  uint32_t flags; /* HARNESS_COMPONENT_* */
  const char* name;
  const char* help;
  const harness_param* const* params; /* NULL, or NULL-terminated */
  void* user;                         /* passed to the three functions */
  harness_function run;
  /* Benchmarks, optional: defaults for the suite's `measure` keys, such as {"warmup", "0"}. */
  const harness_pair* measure;
  /* Benchmarks, optional: runs in a process of its own before the run, and calls add_case(). The
   * cases that it adds, if any, replace the case that it was given. */
  harness_function expand;
  /* Reporters, optional: with no path, the report goes to SUITE.`extension` in the output folder.
   * Without an extension it goes to standard output. With FOLDER/EXTENSION, each report is a new
   * file in that folder of the output folder, or in the folder that its path names. */
  const char* extension;
  /* Reporters, optional: runs in every measuring process, where it may subscribe() and must
   * watch(). It sees timed samples, so the results say that they were traced. */
  harness_function trace;
} harness_component;

/* Plugin flag: compiled without optimization. */
enum { HARNESS_PLUGIN_UNOPTIMIZED = 1 };

typedef struct harness_plugin {
  size_t size;
  uint32_t abi_version;
  uint32_t flags;   /* HARNESS_PLUGIN_* */
  size_t host_size; /* how much of harness_host it needs; a smaller host refuses it */
  const char* compiler;
  const char* name;
  const char* version;
  const harness_component* const* components; /* NULL-terminated */
  const harness_pair* libraries;              /* optional: names and versions, for the results */
} harness_plugin;

#ifdef __OPTIMIZE__
#define HARNESS_BUILD_FLAGS 0
#else
#define HARNESS_BUILD_FLAGS HARNESS_PLUGIN_UNOPTIMIZED
#endif

/* The initializers of a harness_plugin's fields up to `compiler`. */
#define HARNESS_PLUGIN_HEADER                                                             \
  sizeof(harness_plugin), HARNESS_ABI_VERSION, HARNESS_BUILD_FLAGS, sizeof(harness_host), \
      __VERSION__

/* The one exported symbol, called on the main thread before any component. It may keep `host` but
 * not yet call it. What it returns, and all that points to, must live as long as the process.
 * NULL means that the plugin can't work. */
HARNESS_EXPORT const harness_plugin* harness_plugin_entry(const harness_host* host);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */

#endif
