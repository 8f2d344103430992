// Analyzers and reporters, each in a worker of its own that is handed the results as JSON text.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "results/results.hpp"
#include "results/update.hpp"
#include "suite/suite.hpp"
#include "supervisor/worker_process.hpp"

namespace harness::report {

// Writes a document, in pieces, to the sink that it is given. It may be called many times.
using Document = std::function<void(const results::TextSink&)>;

// Adds each analyzer's findings and sections. One that fails leaves an error there instead, and
// makes this return false.
bool analyze(const suite::Suite& suite, const supervisor::Workers& workers,
             results::Results& results);

struct Output {
  suite::Invocation reporter;
  std::optional<std::filesystem::path> file;  // else it goes to `stream`
  int stream = 1;
  bool is_record = false;  // the file from which every other report can be made again
};

class Reporting {
 public:
  Reporting(std::vector<Output> outputs, std::filesystem::path folder,
            const supervisor::Workers& workers);

  // The first update starts the live reporters. One that is stuck, as behind a pager, is waited for
  // once and then misses updates.
  void send(const results::Update& update);

  // Returns false if a reporter failed, which doesn't stop the others. The record comes first, and
  // no interrupt stops it.
  bool deliver(const Document& document);

 private:
  [[nodiscard]] std::unique_ptr<supervisor::WorkerProcess> start(const Output& output) const;

  std::vector<Output> outputs_;
  bool is_live_ = false;
  std::filesystem::path folder_;
  const supervisor::Workers& workers_;
  std::vector<std::unique_ptr<supervisor::WorkerProcess>>
      processes_;  // one for each output, once it has started
};

}  // namespace harness::report
