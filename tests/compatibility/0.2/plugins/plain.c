/* A benchmark in plain C, on the ABI alone. */
#include <harness/abi.h>

static const harness_host* host;

static harness_status count_up(void* user, uint64_t iterations) {
  const int64_t limit = *(const int64_t*)user;
  for (; iterations != 0; --iterations) {
    for (volatile int64_t i = 0; i < limit; ++i) {
    }
  }
  return HARNESS_OK;
}

static harness_status count(void* user, harness_context* context) {
  (void)user;
  int64_t limit = 0;
  if (host->value_int(host->param(context, "to"), &limit) != HARNESS_OK) return HARNESS_FAILED;
  const harness_counter rate = {.size = sizeof rate,
                                .name = "steps",
                                .value = (double)limit,
                                .unit = "1/s",
                                .better = HARNESS_BETTER_HIGHER,
                                .per_second = 1};
  host->counter(context, &rate);
  const harness_body body = {.size = sizeof body, .user = &limit, .run = count_up};
  return host->measure(context, &body);
}

static const harness_param to = {.size = sizeof to,
                                 .name = "to",
                                 .type = "int",
                                 .default_json = "1000",
                                 .help = "Where to stop"};
static const harness_param* const params[] = {&to, NULL};
static const harness_component benchmark = {.size = sizeof benchmark,
                                            .role = HARNESS_ROLE_BENCHMARK,
                                            .name = "count",
                                            .params = params,
                                            .run = count};
static const harness_component* const components[] = {&benchmark, NULL};
static const harness_plugin plugin = {HARNESS_PLUGIN_HEADER, "plain", "1.0", components, NULL};

const harness_plugin* harness_plugin_entry(const harness_host* services) {
  host = services;
  return &plugin;
}
