// A whole run or comparison as a Slurm job array: submit, wait, join.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "execute/job_folder.hpp"
#include "supervisor/worker_process.hpp"

namespace harness::execute {

struct JobSettings {
  std::string name;                    // of the jobs
  std::string command;                 // run or ab
  std::vector<std::string> arguments;  // the user's; each job gets them after `--as-job I/N`
  std::vector<std::string> sbatch;
  std::string identity;  // finished shards are kept while it stays the same
  bool resume = false;
  std::function<void()> on_fresh_start = [] {};
};

template <class Document>
struct Joined {
  Document whole;  // incomplete after an interrupt
  bool lost_jobs = false;
};

// `blank` is the whole before anything has run, with the record of its first shard. Throws
// std::runtime_error if nothing could be submitted, and Interrupted at a second interrupt.
template <class Document>
Joined<Document> run_as_jobs(const Document& blank, const JobFolder& folder,
                             const JobSettings& settings, const supervisor::Workers& workers);

}  // namespace harness::execute
