#include "platform/open_watcher.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

// Under names of their own, since the headers declare and may redirect the real ones.
#define REPLACES(name) __asm__(name) __attribute__((visibility("default")))
// NOLINTBEGIN(misc-use-internal-linkage): the dynamic linker calls them
int recording_open(const char* path, int flags, ...) REPLACES("open");
int recording_open64(const char* path, int flags, ...) REPLACES("open64");
FILE* recording_fopen(const char* path, const char* mode) REPLACES("fopen");
FILE* recording_fopen64(const char* path, const char* mode) REPLACES("fopen64");
// NOLINTEND(misc-use-internal-linkage)

// The list is opened each time, since a program may close descriptors that it doesn't know.
void append_path(const char* variable, const char* path) {
  const char* const list = getenv(variable);
  if (list == NULL) return;
  const int file = (int)syscall(SYS_openat, AT_FDCWD, list, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (file < 0) return;
  syscall(SYS_write, file, path, strlen(path) + 1);
  close(file);
}

void append_real_path(const char* variable, const char* path) {
  const int saved = errno;
  char resolved[PATH_MAX];
  if (realpath(path, resolved) != NULL) append_path(variable, resolved);
  errno = saved;
}

static int open_with(const char* name, const char* path, int flags, va_list rest) {
  int (*real)(const char*, int, ...) = NULL;
  *(void**)&real = dlsym(RTLD_NEXT, name);
  const int has_mode = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  const int file = real(path, flags, has_mode ? va_arg(rest, mode_t) : 0);
  if (file >= 0 && (flags & O_ACCMODE) == O_RDONLY) on_read(path);
  return file;
}

static FILE* fopen_with(const char* name, const char* path, const char* mode) {
  FILE* (*real)(const char*, const char*) = NULL;
  *(void**)&real = dlsym(RTLD_NEXT, name);
  FILE* const file = real(path, mode);
  if (file != NULL && mode[0] == 'r') on_read(path);
  return file;
}

int recording_open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const int file = open_with("open", path, flags, rest);
  va_end(rest);
  return file;
}

int recording_open64(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const int file = open_with("open64", path, flags, rest);
  va_end(rest);
  return file;
}

FILE* recording_fopen(const char* path, const char* mode) {
  return fopen_with("fopen", path, mode);
}

FILE* recording_fopen64(const char* path, const char* mode) {
  return fopen_with("fopen64", path, mode);
}
