// The supervisor's end of one worker. Nothing that the worker does can block it or make it throw.
#pragma once

#include <chrono>
#include <deque>
#include <exception>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "platform/child.hpp"
#include "protocol/frame.hpp"
#include "protocol/messages.hpp"
#include "supervisor/secrets.hpp"

namespace harness::supervisor {

// Thrown by whatever is waiting when Ctrl-C or a like signal comes.
struct Interrupted : std::exception {};

// What all the workers of one command share.
struct Workers {
  std::filesystem::path executable;
  std::filesystem::path python_script;  // what a Python runs to become a worker
  bool verbose = false;
  bool shows_output = false;  // what the workers print
  Secrets secrets;
  platform::Guardian guardian;
};

struct WorkerOptions {
  std::string label;  // for its log messages
  std::map<std::string, std::string> env;
  bool in_python = false;             // it runs inside the task's Python
  std::string wrap;                   // a shell command to start it behind
  std::vector<std::string> profiler;  // a command that runs it, behind that one
  std::optional<int> output;          // a descriptor for its standard output
  bool on_terminal = false;  // with this process's input, errors and no time limit, for a debugger
};

class WorkerProcess {
 public:
  WorkerProcess(const Workers& workers, const protocol::Task& task, WorkerOptions options);

  // Queues a message.
  void send(protocol::Tag tag, std::string_view payload);
  void send(const protocol::Request& request);
  [[nodiscard]] std::size_t backlog() const { return outgoing_.size(); }

  // Passes on whatever is ready, without waiting.
  void exchange() { exchange(Seconds(0)); }

  // The time limit for the waits below, from now.
  void set_timeout(Seconds timeout);

  // Waits until the worker has taken all that is queued, or has ended or run out of time.
  void flush();

  // Waits up to `patience` for the end. False if the worker is still going.
  bool wait_for(Seconds patience);

  // Waits for the answer to the oldest block asked for. Nothing if the worker has ended or run out
  // of time.
  std::optional<protocol::BlockDone> await_block();

  // Stops the worker and its children, and with them the clocks of its time limit and `elapsed`.
  void freeze();
  void thaw();

  // Waits for the end, and ends the worker's process group. However it went is in the outcome.
  protocol::Reply finish();

 private:
  using Clock = std::chrono::steady_clock;

  void start(std::vector<std::string> command);
  bool wait_once(Seconds at_most = std::chrono::hours(1));
  bool exchange(Seconds wait);
  void receive(std::string_view bytes);
  void handle(const protocol::Frame& frame);
  void show_output(std::string_view bytes);
  void judge(results::Outcome& outcome, base::Exit exit, bool timed_out) const;
  [[nodiscard]] std::string stderr_tail() const;

  const Workers& workers_;
  WorkerOptions options_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point limited_at_ = started_;
  std::optional<Clock::time_point> frozen_at_;
  Seconds timeout_;
  base::Descriptor socket_, errors_, output_;
  std::optional<platform::Child> child_;
  protocol::FrameReader reader_;
  std::string outgoing_;
  std::string tail_;
  std::size_t output_shown_ = 0;
  protocol::Stage stage_ = protocol::Stage::starting;
  results::Outcome so_far_;  // for want of a reply
  std::deque<protocol::BlockDone> blocks_;
  std::optional<protocol::Reply> reply_;
  std::optional<std::string> fault_;  // it couldn't be started, or broke the protocol
};

// Does a task that needs no requests.
protocol::Reply run_task(const Workers& workers, const protocol::Task& task, WorkerOptions options);

// The outcome's message, and under it the end of the worker's stderr.
std::string explain(const results::Outcome& outcome);

}  // namespace harness::supervisor
