// Pins the ABI on 64-bit systems. Built plugins depend on every line here: add, but never change.
#include <harness/abi.h>

#include <cstddef>

#define PIN(type, field, offset) \
  static_assert(sizeof(void*) != 8 || offsetof(type, field) == (offset))

PIN(harness_pair, name, 0);
PIN(harness_pair, value, 8);
static_assert(sizeof(harness_pair) == 2 * sizeof(void*));

PIN(harness_param, size, 0);
PIN(harness_param, name, 8);
PIN(harness_param, type, 16);
PIN(harness_param, default_json, 24);
PIN(harness_param, help, 32);
PIN(harness_param, choices, 40);
PIN(harness_param, minimum, 48);
PIN(harness_param, maximum, 56);
PIN(harness_param, sweep_json, 64);

PIN(harness_body, size, 0);
PIN(harness_body, user, 8);
PIN(harness_body, run, 16);
PIN(harness_body, sync, 24);
PIN(harness_body, before_sample, 32);
PIN(harness_body, cycle, 40);
PIN(harness_body, iterations_per_call, 48);
PIN(harness_body, total_samples, 56);
PIN(harness_body, flags, 64);
PIN(harness_body, exact_warmup_calls, 72);
PIN(harness_body, exact_samples, 80);
PIN(harness_body, exact_calls_per_sample, 88);
PIN(harness_body, before_calls, 96);
PIN(harness_body, sample_seconds, 104);
PIN(harness_body, after_sample, 112);

PIN(harness_counter, size, 0);
PIN(harness_counter, name, 8);
PIN(harness_counter, value, 16);
PIN(harness_counter, unit, 24);
PIN(harness_counter, better, 32);
PIN(harness_counter, per_second, 36);

PIN(harness_tensor, size, 0);
PIN(harness_tensor, dtype, 8);
PIN(harness_tensor, shape, 16);
PIN(harness_tensor, rank, 24);
PIN(harness_tensor, read, 32);
PIN(harness_tensor, user, 40);
PIN(harness_tensor, flags, 48);

PIN(harness_event, size, 0);
PIN(harness_event, kind, 8);
PIN(harness_event, name, 16);
PIN(harness_event, scope, 24);
PIN(harness_event, phase, 32);
PIN(harness_event, cause, 40);
PIN(harness_event, seconds, 48);
PIN(harness_event, inputs, 56);
PIN(harness_event, input_count, 64);
PIN(harness_event, outputs, 72);
PIN(harness_event, output_count, 80);
PIN(harness_event, number, 88);
PIN(harness_event, ended, 96);

PIN(harness_span, size, 0);
PIN(harness_span, name, 8);
PIN(harness_span, track, 16);
PIN(harness_span, parents, 24);
PIN(harness_span, seconds, 32);
PIN(harness_span, ended, 40);

PIN(harness_usage, size, 0);
PIN(harness_usage, cpu_seconds, 8);
PIN(harness_usage, busy_seconds, 16);
PIN(harness_usage, peak_bytes, 24);
PIN(harness_usage, setup_seconds, 32);

PIN(harness_host, size, 0);
PIN(harness_host, abi_version, 8);
PIN(harness_host, listening, 16);
PIN(harness_host, last_error, 24);
PIN(harness_host, param, 32);
PIN(harness_host, parse_json, 40);
PIN(harness_host, value_kind, 48);
PIN(harness_host, value_name, 56);
PIN(harness_host, value_bool, 64);
PIN(harness_host, value_int, 72);
PIN(harness_host, value_float, 80);
PIN(harness_host, value_string, 88);
PIN(harness_host, value_path, 96);
PIN(harness_host, value_json, 104);
PIN(harness_host, value_size, 112);
PIN(harness_host, value_at, 120);
PIN(harness_host, value_key, 128);
PIN(harness_host, value_find, 136);
PIN(harness_host, fail, 144);
PIN(harness_host, skip, 152);
PIN(harness_host, log, 160);
PIN(harness_host, finding, 168);
PIN(harness_host, section, 176);
PIN(harness_host, measure, 184);
PIN(harness_host, report_time, 192);
PIN(harness_host, counter, 200);
PIN(harness_host, mark_sample, 208);
PIN(harness_host, threads, 216);
PIN(harness_host, add_case, 224);
PIN(harness_host, range_begin, 232);
PIN(harness_host, range_end, 240);
PIN(harness_host, range_time, 248);
PIN(harness_host, publish, 256);
PIN(harness_host, subscribe, 264);
PIN(harness_host, watch, 272);
PIN(harness_host, position, 280);
PIN(harness_host, document, 288);
PIN(harness_host, next_update, 296);
PIN(harness_host, write, 304);
PIN(harness_host, terminal_columns, 312);
PIN(harness_host, unpin_thread, 320);
PIN(harness_host, case_id, 328);
PIN(harness_host, iterations_before, 336);
PIN(harness_host, serial, 344);
PIN(harness_host, range_begin_numbered, 352);
PIN(harness_host, range_span, 360);
PIN(harness_host, spool, 368);
PIN(harness_host, library, 376);
PIN(harness_host, data, 384);
PIN(harness_host, python, 392);
PIN(harness_host, call_python, 400);
PIN(harness_host, purpose, 408);
PIN(harness_host, report_usage, 416);
PIN(harness_host, use_gpu, 424);
PIN(harness_host, gpu_work, 432);
PIN(harness_host, run_alone, 440);

PIN(harness_component, size, 0);
PIN(harness_component, role, 8);
PIN(harness_component, flags, 12);
PIN(harness_component, name, 16);
PIN(harness_component, help, 24);
PIN(harness_component, params, 32);
PIN(harness_component, user, 40);
PIN(harness_component, run, 48);
PIN(harness_component, measure, 56);
PIN(harness_component, expand, 64);
PIN(harness_component, extension, 72);
PIN(harness_component, trace, 80);

PIN(harness_plugin, size, 0);
PIN(harness_plugin, abi_version, 8);
PIN(harness_plugin, flags, 12);
PIN(harness_plugin, host_size, 16);
PIN(harness_plugin, compiler, 24);
PIN(harness_plugin, name, 32);
PIN(harness_plugin, version, 40);
PIN(harness_plugin, components, 48);
PIN(harness_plugin, libraries, 56);
