// Preloaded into a build and all that it starts. It notes the programs that run and the files that
// they read, has GCC give every function a section of its own, and has the harness record each
// link. So it doesn't matter whether the build heeds CFLAGS, or which tool drives it. It needs
// glibc, which gives constructors the arguments.
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

#include "platform/open_watcher.h"

static const char* const inputs = "HARNESS_BUILD_INPUTS";

static const char* name_of(const char* path) {
  const char* const slash = strrchr(path, '/');
  return slash == NULL ? path : slash + 1;
}

// Those that GCC runs.
static int is_compiler(const char* name) {
  return strcmp(name, "cc1") == 0 || strcmp(name, "cc1plus") == 0 || strcmp(name, "f951") == 0 ||
         strcmp(name, "lto1") == 0;
}

// Such as ld, ld.gold and x86_64-linux-gnu-ld.bfd.
static int is_linker(const char* name) {
  const char* const dash = strstr(name, "-ld");
  if (dash != NULL) name = dash + 1;
  return strcmp(name, "ld") == 0 || strncmp(name, "ld.", 3) == 0 || strcmp(name, "mold") == 0;
}

void on_read(const char* path) { append_real_path(inputs, path); }

// The arguments after the program's name, with room for `room` words before them.
static const char** with_room(int count, char** words, int room) {
  const char** const all = (const char**)calloc((size_t)count + (size_t)room, sizeof(char*));
  for (int i = 1; all != NULL && i < count; ++i) all[room + i - 1] = words[i];
  return all;
}

// It comes first, so a project's own -fno-function-sections wins.
static void add_sections(const char* program, int count, char** words, char** env) {
  const char* const flag = "-ffunction-sections";
  if (count < 2 || strcmp(words[1], flag) == 0) return;
  const char** const all = with_room(count, words, 2);
  if (all == NULL) return;
  all[0] = words[0];
  all[1] = flag;
  execve(program, (char**)all, env);
  free((void*)all);
}

static void record_link(const char* program, int count, char** words, char** env) {
  const char* const harness = getenv("HARNESS_BUILD_RECORDER");
  const char** const all = harness == NULL ? NULL : with_room(count, words, 3);
  if (all == NULL) return;
  all[0] = harness;
  all[1] = "__record-link";
  all[2] = program;
  pid_t child = 0;
  if (posix_spawn(&child, harness, NULL, NULL, (char**)all, env) == 0) waitpid(child, NULL, 0);
  free((void*)all);
}

__attribute__((constructor)) static void watch(int count, char** words, char** env) {
  const char* const program =
      (const char*)getauxval(AT_EXECFN);  // NOLINT(performance-no-int-to-ptr)
  if (getenv(inputs) == NULL || program == NULL || count < 1) return;
  append_real_path(inputs, "/proc/self/exe");
  if (program[0] == '/') append_path(inputs, program);  // a link, which may come to lead elsewhere
  const char* const name = name_of(words[0]);
  if (is_compiler(name)) add_sections(program, count, words, env);
  if (is_linker(name)) record_link(program, count, words, env);
}
