#include "sample_cache/sample_cache.hpp"

#include <harness/plugin.hpp>

#include <fstream>

#include "base/files.hpp"
#include "base/paths.hpp"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace harness::samples {
namespace {

namespace fs = std::filesystem;

fs::path folder() {
  fs::path found = base::cache_folder("samples");
  if (found.empty())
    throw Error("there is no cache folder for the sample input; set HARNESS_CACHE_DIR");
  return found;
}

// What generating took isn't the benchmark's memory.
void forget_peak_memory() {
#ifdef __GLIBC__
  ::malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";
#endif
}

}  // namespace

fs::path cached(const std::string& name, const std::function<void(const fs::path&)>& generate) {
  fs::path file = folder() / name;
  base::remove_old_drafts(folder());
  std::error_code unreadable;
  if (fs::exists(file, unreadable)) return file;
  log(LogLevel::info, "generating " + file.string());
  try {
    base::make_whole(file, generate);
  } catch (const std::exception& error) {
    // Another run may have made it meanwhile.
    if (!fs::exists(file, unreadable)) {
      throw Error("can't write the sample " + file.string() + ": " + error.what() +
                  "; set HARNESS_CACHE_DIR to a writable folder with room");
    }
  }
  forget_peak_memory();
  return file;
}

}  // namespace harness::samples
