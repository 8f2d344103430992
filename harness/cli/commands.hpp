// The commands. Each has a file of its own, with its options.
#pragma once

#include "cli/parser.hpp"

namespace harness::cli {

void add_run(Program& program);
void add_time(Program& program);
void add_profile(Program& program);
void add_ab(Program& program);
void add_bisect(Program& program);
void add_history(Program& program);
void add_compare(Program& program);
void add_merge(Program& program);
void add_report(Program& program);
void add_list(Program& program);
void add_check(Program& program);
void add_plugins(Program& program);
void add_new(Program& program);
void add_setup(Program& program);
void add_doctor(Program& program);
void add_completion(Program& program);

// What the completion scripts call, with the words typed so far.
gate::ExitStatus complete(const std::vector<std::string>& words);

}  // namespace harness::cli
