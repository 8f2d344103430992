#include "experiment/journal.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <stdexcept>
#include <system_error>

#include "base/files.hpp"
#include "base/log.hpp"

namespace harness::experiment {
namespace {

namespace fs = std::filesystem;

constexpr const char* first_line = R"({"schema":"harness.journal/1"})";
constexpr const char* last_line = R"({"complete":true})";

// Calls `take` with each line that has its newline, and returns their size.
std::size_t for_each_line(const fs::path& path,
                          const std::function<void(const std::string&)>& take) {
  std::ifstream file(path, std::ios::binary);
  std::size_t size = 0;
  for (std::string line; std::getline(file, line) && !file.eof(); size += line.size() + 1)
    take(line);
  return size;
}

}  // namespace

Journal::Journal(fs::path file) : path_(std::move(file)) {
  base::prepare_to_write(path_);
  file_ = base::open_file(path_, O_WRONLY | O_CREAT | O_APPEND);
  if (!base::try_lock(file_)) {
    throw std::runtime_error(
        fmt::format("another run is using '{}'; give this one another --out, or wait for that one",
                    path_.string()));
  }
}

void Journal::start_afresh() {
  bool has_unfinished_work = false;
  for_each_line(path_, [&](const std::string& line) {
    has_unfinished_work = line != first_line && line != last_line;
  });
  if (has_unfinished_work) {
    const fs::path old = path_.string() + ".old";
    base::replace_file(old, base::read_file(path_));
    base::log(
        base::Level::info,
        fmt::format("starting afresh without --resume; the unfinished run's journal is now {}",
                    old.string()));
  }
  cut_to(0);
}

void Journal::replay(const std::function<void(JournalEntry)>& take) {
  std::size_t number = 0;
  cut_to(for_each_line(path_, [&](const std::string& line) {
    if (++number == 1 && line != first_line) {
      throw std::runtime_error(
          fmt::format("'{}' isn't a journal that this harness can read; use the harness that wrote "
                      "it, or leave out --resume",
                      path_.string()));
    }
    if (number == 1 || line == last_line) return;
    try {
      take(value::decode_json<JournalEntry>(line));
    } catch (const value::FormatError& error) {
      base::log(base::Level::warning,
                fmt::format("{}:{}: this line is damaged, so its process runs again: {}",
                            path_.string(), number, error.what()));
    }
  }));
}

void Journal::append(const JournalEntry& entry) { append_line(value::encode_json(entry)); }

void Journal::mark_complete() { append_line(last_line); }

bool Journal::is_whole() const {
  std::error_code unreadable;
  return !is_broken_ && fs::exists(path_, unreadable);
}

void Journal::cut_to(std::size_t size) {
  if (::ftruncate(file_.number(), static_cast<off_t>(size)) != 0) {
    base::throw_errno(fmt::format("can't write '{}'", path_.string()));
  }
  if (size == 0) append_line(first_line);
}

void Journal::append_line(const std::string& line) {
  if (is_broken_) return;
  try {
    base::write_all(file_.number(), line + '\n');
  } catch (const std::system_error& error) {
    is_broken_ = true;
    base::log(base::Level::warning,
              fmt::format("can't write '{}' ({}), so --resume would repeat what runs from here on",
                          path_.string(), error.code().message()));
  }
}

}  // namespace harness::experiment
