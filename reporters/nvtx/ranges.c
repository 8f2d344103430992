/* NVTX ranges for a process that is no worker, such as a training script's. Python loads this. */
#include <nvtx3/nvToolsExt.h>

#define EXPORT __attribute__((visibility("default")))

static nvtxDomainHandle_t domain; /* NOLINT(cppcoreguidelines-avoid-non-const-global-variables) */

/* NOLINTBEGIN(misc-use-internal-linkage): Python calls them */
EXPORT void harness_nvtx_open(const char* name) { domain = nvtxDomainCreateA(name); }

EXPORT void harness_nvtx_push(const char* text) {
  const nvtxEventAttributes_t attributes = {.version = NVTX_VERSION,
                                            .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                            .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                            .message = {.ascii = text}};
  nvtxDomainRangePushEx(domain, &attributes);
}

EXPORT void harness_nvtx_pop(void) { nvtxDomainRangePop(domain); }
/* NOLINTEND(misc-use-internal-linkage) */
