// One of a case's commands: the timed one, or one that runs around it.
#pragma once

#include <harness/plugin.hpp>

#include <string>
#include <vector>

#include "base/spawn.hpp"

namespace harness::command {

class Command {
 public:
  // `shell` is the words that come before -c. With none, a line is only split into words.
  Command(const Value& given, const std::vector<std::string>& shell);

  [[nodiscard]] const base::Launch& launch() const { return launch_; }
  [[nodiscard]] bool uses_shell() const { return uses_shell_; }

  // "exited with status 127: can't start …", if that status hides why a program didn't start.
  [[nodiscard]] std::string describe_exit(int status) const;

  // Throws harness::Error, with the parameter's name, unless it exits with 0.
  void run_untimed() const;

 private:
  std::string name_;
  std::string program_;  // the first word that the user wrote
  bool uses_shell_ = false;
  base::Launch launch_{.isolation = base::Isolation::none};
};

// What shells and `env` exit with when they can't start a program.
inline bool means_not_started(int status) { return status == 126 || status == 127; }

}  // namespace harness::command
