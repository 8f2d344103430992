// The timed command's standard input and output.
#pragma once

#include <harness/plugin.hpp>

#include <filesystem>
#include <map>

#include "base/descriptor.hpp"

namespace harness::command {

class Streams {
 public:
  explicit Streams(const Context& context);

  [[nodiscard]] bool has_files() const { return !input_path_.empty() || !output_path_.empty(); }

  // Opens them afresh, for one run. It closes the last run's files, which may flush them.
  void open();

  // For Launch::descriptors. It opens them if open() hasn't since the last run.
  std::map<int, int> take();

  // Once the command has started: reads a pipe to its end.
  void drain();

 private:
  std::filesystem::path input_path_, output_path_;
  bool is_piped_ = false;
  bool is_open_ = false;
  base::Descriptor input_, output_, pipe_;
};

}  // namespace harness::command
