/* An NVTX tool, as Nsight Systems is one. It appends each call to the file named by NVTX_LOG. */
#define NVTX_NO_IMPL
#include <fcntl.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void record(const char* call, nvtxDomainHandle_t domain, const nvtxEventAttributes_t* what) {
  const int has_number = what != NULL && what->payloadType == NVTX_PAYLOAD_TYPE_INT64;
  const int has_text = what != NULL && what->messageType == NVTX_MESSAGE_TYPE_ASCII;
  const char* const log = getenv("NVTX_LOG");
  const int file = log == NULL ? -1 : open(log, O_WRONLY | O_APPEND | O_CREAT, 0600);
  if (file < 0) abort();
  dprintf(file, "%d\t%lu\t%s\t%s\t%s\t%ld\n", getpid(), (unsigned long)pthread_self(), call,
          domain == NULL ? "" : (const char*)domain, has_text ? what->message.ascii : "",
          has_number ? (long)what->payload.llValue : -1);
  close(file);
}

/* The tool owns its domains, until the process ends. */
static nvtxDomainHandle_t create(const char* name) {
  static char* volatile domains[1024]; /* or the stores would be left out */
  static size_t count;
  if (count == sizeof domains / sizeof *domains) abort();
  domains[count] = strdup(name);
  return (nvtxDomainHandle_t)domains[count++];
}

static int push(nvtxDomainHandle_t domain, const nvtxEventAttributes_t* what) {
  record("push", domain, what);
  return 0;
}

static int pop(nvtxDomainHandle_t domain) {
  record("pop", domain, NULL);
  return 0;
}

static void mark(nvtxDomainHandle_t domain, const nvtxEventAttributes_t* what) {
  record("mark", domain, what);
}

/* NOLINTNEXTLINE(readability-identifier-naming, misc-use-internal-linkage): NVTX looks it up */
__attribute__((visibility("default"))) int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get) {
  const NvtxExportTableCallbacks* callbacks = get(NVTX_ETID_CALLBACKS);
  NvtxFunctionTable table = NULL;
  unsigned size = 0;
  if (!callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &table, &size)) return 0;
  *table[NVTX_CBID_CORE2_DomainCreateA] = (NvtxFunctionPointer)create;
  *table[NVTX_CBID_CORE2_DomainRangePushEx] = (NvtxFunctionPointer)push;
  *table[NVTX_CBID_CORE2_DomainRangePop] = (NvtxFunctionPointer)pop;
  *table[NVTX_CBID_CORE2_DomainMarkEx] = (NvtxFunctionPointer)mark;
  return 1;
}
