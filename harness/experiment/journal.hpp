// An append-only file with a line of JSON for each process that has ended. A case's result is a
// function of its processes' outcomes, so this is all that --resume needs.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "base/descriptor.hpp"
#include "results/outcome.hpp"

namespace harness::experiment {

struct JournalEntry {
  std::string id;
  std::string fingerprint;  // of all that could change the case's result
  bool is_check = false;
  results::Outcome outcome;

  static void fields(auto& self, auto&& field) {
    field("id", self.id, value::required);
    field("fingerprint", self.fingerprint, value::required);
    field("check", self.is_check);
    field("outcome", self.outcome, value::required);
  }
};

class Journal {
 public:
  // Opens and locks the file. Throws std::runtime_error if it can't, or if another run has it.
  explicit Journal(std::filesystem::path file);

  // Empties it. What an unfinished run left there is kept beside it, as FILE.old.
  void start_afresh();

  // Goes through what is there, and drops a last line that was cut short.
  void replay(const std::function<void(JournalEntry)>& take);

  // A failure to write is logged, since the run can still end with its reports.
  void append(const JournalEntry& entry);
  void mark_complete();

  // False once a write has failed or the file has been removed.
  [[nodiscard]] bool is_whole() const;

 private:
  void cut_to(std::size_t size);
  void append_line(const std::string& line);

  std::filesystem::path path_;
  base::Descriptor file_;
  bool is_broken_ = false;
};

}  // namespace harness::experiment
