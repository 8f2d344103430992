// An append-only file with a line of JSON for each process or replicate that has ended. A result is
// a function of those, so this is all that --resume needs.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "base/descriptor.hpp"
#include "results/outcome.hpp"

namespace harness::experiment {

// One arm's process in a replicate.
struct ArmOutcome {
  std::size_t arm = 0;  // its position in its group
  results::Outcome outcome;
  std::vector<results::Block> blocks;
  std::optional<std::string> failed_beside_others;  // how, if it then worked alone

  [[nodiscard]] bool is_timed() const {
    return outcome.status == results::Status::ok && !outcome.process.samples.empty();
  }

  static void fields(auto& self, auto&& field) {
    field("arm", self.arm, value::required);
    field("outcome", self.outcome, value::required);
    field("blocks", self.blocks);
    field("failed_beside_others", self.failed_beside_others);
  }
};

struct Replicate {
  std::vector<ArmOutcome> processes;  // in the order in which they started
  Seconds spent{0};                   // on warm-ups and blocks
  Seconds elapsed{0};                 // in all
  Seconds others{0};                  // the CPU time of other processes meanwhile
  bool lacked_memory = false;         // so not all were alive together
  bool lacked_gpu = false;            // likewise, as it allows one process at a time

  static void fields(auto& self, auto&& field) {
    field("processes", self.processes, value::required);
    field("spent", self.spent);
    field("elapsed", self.elapsed);
    field("others", self.others);
    field("lacked_memory", self.lacked_memory);
    field("lacked_gpu", self.lacked_gpu);
  }
};

// A case that is measured by itself has an `outcome`, and a group of arms has a `replicate`.
struct JournalEntry {
  std::string id;           // of the case, or of the group's first
  std::string fingerprint;  // of all that could change the result
  bool is_check = false;
  std::optional<results::Outcome> outcome;
  std::optional<Replicate> replicate;
  std::optional<std::uint32_t> seed;

  static void fields(auto& self, auto&& field) {
    field("id", self.id, value::required);
    field("fingerprint", self.fingerprint, value::required);
    field("check", self.is_check);
    field("outcome", self.outcome);
    field("replicate", self.replicate);
    field("seed", self.seed);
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
