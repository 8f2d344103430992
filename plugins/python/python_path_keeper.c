/* Preloaded into a script's processes. It puts the probe's folder back on PYTHONPATH, which a line
 * such as `PYTHONPATH=src python train.py` has replaced. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((constructor)) static void keep_python_path(void) {
  const char* const site = getenv("HARNESS_SCRIPT_SITE");
  const char* const path = getenv("PYTHONPATH");
  if (site == NULL || (path != NULL && strncmp(path, site, strlen(site)) == 0)) return;
  const int has_more = path != NULL && *path != '\0';
  char* joined = NULL;
  if (asprintf(&joined, "%s%s%s", site, has_more ? ":" : "", has_more ? path : "") < 0) return;
  setenv("PYTHONPATH", joined, 1);
  free(joined);
}
