// Preloaded into a process and all that it starts, this appends the path of each program, library
// and Python file that they load to the file named by HARNESS_LOAD_RECORD. It watches the C
// library's calls, so it doesn't matter which Python it is, or how that was started. Linux only.
#include <link.h>
#include <string.h>

#include "platform/open_watcher.h"

static void record(const char* path) { append_real_path("HARNESS_LOAD_RECORD", path); }

void on_read(const char* path) {
  const char* const extension = strrchr(path, '.');
  if (extension != NULL && (strcmp(extension, ".py") == 0 || strcmp(extension, ".pyc") == 0))
    record(path);
}

static int record_library(struct dl_phdr_info* info, size_t size, void* data) {
  (void)size;
  (void)data;
  record(info->dlpi_name[0] == '\0' ? "/proc/self/exe" : info->dlpi_name);
  return 0;
}

// At the start in case the process is killed, and at the end for what it loaded later.
__attribute__((constructor, destructor)) static void record_libraries(void) {
  dl_iterate_phdr(record_library, NULL);
}
