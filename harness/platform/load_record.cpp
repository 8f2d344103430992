#include "platform/load_record.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <stdexcept>

#include "base/files.hpp"
#include "base/text.hpp"
#include "platform/preload.hpp"

namespace harness::platform {
namespace {

namespace fs = std::filesystem;

// Python opens only a module's cached bytecode, if that is up to date.
fs::path source_of(const fs::path& file, const std::string& cache_prefix) {
  if (file.extension() != ".pyc") return file;
  fs::path folder = file.parent_path();
  if (folder.filename() == "__pycache__") {
    folder = folder.parent_path();
  } else if (!cache_prefix.empty()) {
    std::error_code unreadable;
    folder = "/" / fs::relative(folder, cache_prefix, unreadable);
  }
  const std::string name = file.filename();
  std::error_code missing;
  const fs::path source = fs::canonical(folder / (name.substr(0, name.find('.')) + ".py"), missing);
  return missing ? file : source;
}

}  // namespace

LoadRecord::LoadRecord([[maybe_unused]] const fs::path& recorder) {
#ifdef __linux__
  recorder_ = base::open_file(recorder, O_RDONLY);
  record_ = base::Descriptor(::memfd_create("loaded", MFD_CLOEXEC));
  if (!record_.is_open()) base::throw_errno("can't make a file in memory");
#else
  throw std::runtime_error("only Linux can");
#endif
}

Environment LoadRecord::added_to(Environment env) const {
  env = with_preloaded(std::move(env), recorder_);
  env["HARNESS_LOAD_RECORD"] = path_of(record_);
  return env;
}

Files LoadRecord::read(const Environment& env) const {
  const std::vector<std::string> listed = base::split(base::read_file(path_of(record_)), '\0');
  const std::string cache_prefix = variable(env, "PYTHONPYCACHEPREFIX");
  Files files;
  for (const std::string& file : std::set(listed.begin(), listed.end())) {
    if (!file.empty()) files.insert(source_of(file, cache_prefix));
  }
  files.erase(fs::read_symlink(path_of(recorder_)));
  return files;
}

}  // namespace harness::platform
