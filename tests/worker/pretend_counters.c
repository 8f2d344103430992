/* Preloaded, it stands in for a CPU's counters, as the variable CPU_COUNTERS says. With "absent" or
 * "denied", opening one fails. Otherwise each counts page faults, through the kernel's own event.
 */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

enum { max_arguments = 6 };

/* NOLINTNEXTLINE(misc-use-internal-linkage): it replaces the C library's */
__attribute__((visibility("default"))) long syscall(long number, ...) {
  long words[max_arguments];
  struct perf_event_attr event;
  va_list list;
  va_start(list, number);
  for (int i = 0; i < max_arguments; ++i) words[i] = va_arg(list, long);
  va_end(list);

  const char* const behaviour = getenv("CPU_COUNTERS");
  if (number == SYS_perf_event_open && behaviour != NULL) {
    if (strcmp(behaviour, "absent") == 0 || strcmp(behaviour, "denied") == 0) {
      errno = behaviour[0] == 'a' ? ENOENT : EACCES;
      return -1;
    }
    event = *(const struct perf_event_attr*)words[0]; /* NOLINT(performance-no-int-to-ptr) */
    event.type = PERF_TYPE_SOFTWARE;
    event.config = PERF_COUNT_SW_PAGE_FAULTS;
    words[0] = (long)&event;
  }
  long (*real)(long, ...) = NULL;
  *(void**)&real = dlsym(RTLD_NEXT, "syscall");
  return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
