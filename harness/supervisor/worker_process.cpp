#include "supervisor/worker_process.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <system_error>

#include "base/log.hpp"
#include "base/text.hpp"
#include "platform/signals.hpp"

namespace harness::supervisor {
namespace {

using protocol::Tag;
using results::Status;

constexpr std::size_t tail_size = 4096;
constexpr std::size_t max_output_shown = 256U << 10U;

// One read, if poll says that there is something. At the end of the stream it closes `from`.
std::string read_ready(const pollfd& polled, base::Descriptor& from) {
  if ((polled.revents & (POLLIN | POLLHUP | POLLERR)) == 0) return {};
  auto bytes = base::read_some(from.number());
  if (!bytes) from.close();
  return std::move(bytes).value_or("");
}

}  // namespace

WorkerProcess::WorkerProcess(const Workers& workers, const protocol::Task& task,
                             WorkerOptions options)
    : workers_(workers), options_(std::move(options)), timeout_(task.rules.timeout) {
  if (options_.on_terminal) timeout_ = Seconds::max();
  try {
    // Unbuffered, so that a crash loses none of its output.
    start(options_.in_python ? std::vector<std::string>{task.python, "-u", workers.python_script}
                             : std::vector<std::string>{workers.executable});
    // The worker does nothing until it has its task, and by now the guardian knows of it.
    send(Tag::task, protocol::encode_task(task));
  } catch (const std::system_error& error) {
    fault_ = error.what();
  }
}

void WorkerProcess::start(std::vector<std::string> command) {
  platform::wakeup_descriptor();  // so that not even the quickest exit is missed
  base::Link socket = base::make_socket_pair();
  base::Link errors = base::make_pipe();
  base::Link output;
  base::Launch launch{.command = std::move(command),
                      .env = options_.env,
                      .descriptors = {{STDERR_FILENO, errors.far.number()},
                                      {protocol::worker_socket, socket.far.number()}}};
  launch.command.insert(launch.command.begin(), options_.profiler.begin(), options_.profiler.end());
  if (!options_.wrap.empty()) {
    // The shell must outlive a Ctrl-C that was meant for a debugger.
    const char* const start = options_.on_terminal ? "trap : INT; " : "";
    launch.command.insert(launch.command.begin(),
                          {"/bin/sh", "-c", start + options_.wrap + R"( "$0" "$@")"});
  }
  if (options_.on_terminal) {
    launch.isolation = base::Isolation::process_group;
    launch.descriptors[STDIN_FILENO] = STDIN_FILENO;
    // Standard output may be carrying a report.
    launch.descriptors[STDOUT_FILENO] = launch.descriptors[STDERR_FILENO] = STDERR_FILENO;
  } else if (options_.output) {
    launch.descriptors[STDOUT_FILENO] = *options_.output;
  } else if (workers_.shows_output || !options_.wrap.empty()) {
    output = base::make_pipe();
    launch.descriptors[STDOUT_FILENO] = output.far.number();
  }
  child_.emplace(launch, workers_.guardian);
  socket_ = std::move(socket.near);
  errors_ = std::move(errors.near);
  output_ = std::move(output.near);
  base::set_nonblocking(socket_.number());
}

void WorkerProcess::send(Tag tag, std::string_view payload) {
  if (socket_.is_open()) outgoing_ += protocol::encode_frame(tag, payload);
}

void WorkerProcess::send(const protocol::Request& request) {
  send(Tag::request, value::encode_json(request));
}

void WorkerProcess::set_timeout(Seconds timeout) {
  limited_at_ = Clock::now();
  timeout_ = timeout;
}

void WorkerProcess::flush() {
  while (!outgoing_.empty() && wait_once()) {
  }
}

bool WorkerProcess::wait_for(Seconds patience) {
  const auto deadline = Clock::now() + patience;
  for (Seconds left = patience; left > Seconds(0); left = deadline - Clock::now()) {
    if (!wait_once(left)) return true;
  }
  return false;
}

std::optional<protocol::BlockDone> WorkerProcess::await_block() {
  while (blocks_.empty()) {
    if (!wait_once()) return std::nullopt;
  }
  protocol::BlockDone done = std::move(blocks_.front());
  blocks_.pop_front();
  return done;
}

void WorkerProcess::freeze() {
  if (!child_ || frozen_at_) return;
  frozen_at_ = Clock::now();
  child_->freeze();
}

void WorkerProcess::thaw() {
  if (!child_ || !frozen_at_) return;
  child_->thaw();
  const auto frozen = Clock::now() - *frozen_at_;
  started_ += frozen;
  limited_at_ += frozen;
  frozen_at_.reset();
}

protocol::Reply WorkerProcess::finish() {
  thaw();
  while (wait_once()) {
  }
  const bool timed_out = child_ && !child_->has_exited();
  const base::Exit exit = child_ ? child_->end() : base::Exit{};
  if (options_.on_terminal && (exit.signal == SIGINT || exit.code == 128 + SIGINT))
    throw Interrupted();  // only the worker's group got the Ctrl-C
  // Bounded, since a process that left the group may hold a pipe and go on writing.
  for (int reads = 0; reads < 64 && exchange(Seconds(0)); ++reads) {
  }
  protocol::Reply reply = reply_.value_or(protocol::Reply{.outcome = so_far_});
  judge(reply.outcome, exit, timed_out);
  reply.outcome.elapsed = Clock::now() - started_;
  workers_.secrets.hide_in(reply.outcome);
  if (is_failure(reply.outcome.status)) reply.outcome.stderr_tail = stderr_tail();
  return reply;
}

// False once there is nothing more to wait for.
bool WorkerProcess::wait_once(Seconds at_most) {
  if (platform::take_interrupt()) throw Interrupted();
  const Seconds left = timeout_ - (Clock::now() - limited_at_);
  if (fault_ || !child_ || child_->has_exited() || left <= Seconds(0)) return false;
  exchange(std::min(left, at_most));
  return true;
}

// Whether anything was read.
bool WorkerProcess::exchange(Seconds wait) {
  const auto socket_events = static_cast<short>(outgoing_.empty() ? POLLIN : POLLIN | POLLOUT);
  std::array<pollfd, 4> polled{{{.fd = socket_.number(), .events = socket_events},
                                {.fd = errors_.number(), .events = POLLIN},
                                {.fd = output_.number(), .events = POLLIN},
                                {.fd = platform::wakeup_descriptor(), .events = POLLIN}}};
  if (::poll(polled.data(), polled.size(), static_cast<int>(std::ceil(wait.count() * 1000))) <= 0)
    return false;
  if (polled[3].revents != 0) base::read_some(polled[3].fd);
  if ((polled[0].revents & POLLOUT) != 0) {
    outgoing_.erase(0, base::send_some(socket_.number(), outgoing_).value_or(outgoing_.size()));
  }

  const std::string messages = read_ready(polled[0], socket_);
  const std::string errors = read_ready(polled[1], errors_);
  const std::string output = read_ready(polled[2], output_);
  if (!socket_.is_open()) outgoing_.clear();
  receive(messages);
  show_output(output + errors);
  tail_ += errors;
  if (tail_.size() > 2 * tail_size) tail_.erase(0, tail_.size() - (2 * tail_size));
  return !messages.empty() || !errors.empty() || !output.empty();
}

void WorkerProcess::receive(std::string_view bytes) {
  try {
    reader_.feed(bytes);
    while (const auto frame = reader_.next()) handle(*frame);
  } catch (const value::FormatError&) {
    fault_ =
        fmt::format("wrote to descriptor {}, which is the harness's own", protocol::worker_socket);
    socket_.close();
  }
}

void WorkerProcess::handle(const protocol::Frame& frame) {
  if (frame.tag == Tag::stage) {
    stage_ = value::decode_json<protocol::Stage>(frame.payload);
  } else if (frame.tag == Tag::log) {
    const auto entry = value::decode_json<protocol::Log>(frame.payload);
    const auto level = static_cast<base::Level>(std::min(entry.level, 3U));
    // Every process of a case would repeat the same information.
    base::log(level == base::Level::info ? base::Level::debug : level,
              fmt::format("{}: {}", options_.label, workers_.secrets.hidden(entry.message)));
  } else if (frame.tag == Tag::block) {
    blocks_.push_back(value::decode_json<protocol::BlockDone>(frame.payload));
  } else if (frame.tag == Tag::finding) {
    so_far_.findings.push_back(value::decode_json<results::Finding>(frame.payload));
  } else if (frame.tag == Tag::sample_input) {
    so_far_.sample_input = value::decode_json<std::string>(frame.payload);
  } else {
    reply_ = value::decode_json<protocol::Reply>(frame.payload);
  }
}

void WorkerProcess::show_output(std::string_view bytes) {
  if (bytes.empty() || output_shown_ > max_output_shown) return;
  if (!workers_.shows_output && options_.wrap.empty()) return;
  output_shown_ += bytes.size();
  std::fputs(base::printable(workers_.secrets.hidden(std::string(bytes))).c_str(), stderr);
  if (output_shown_ > max_output_shown) std::fputs("\n[more output is not shown]\n", stderr);
}

void WorkerProcess::judge(results::Outcome& outcome, base::Exit exit, bool timed_out) const {
  if (is_failure(outcome.status)) return;  // the plugin's own account came first
  const std::string when = value::name_of(stage_);
  const auto end_with = [&](Status status, std::string message) {
    outcome.status = status;
    outcome.message = std::move(message);
  };
  if (fault_) {
    end_with(Status::failed, *fault_);
  } else if (timed_out) {
    end_with(
        Status::timeout,
        fmt::format("timed out after {} {}; if it needs longer, raise 'timeout' under 'measure'",
                    results::format(timeout_), when));
  } else if (exit.signal != 0) {
    end_with(Status::crashed,
             fmt::format("killed by {} {}{}", platform::describe_signal(exit.signal), when,
                         exit.signal == SIGKILL ? "; the system may have run out of memory" : ""));
  } else if (exit.code == protocol::lost_socket_status && !reply_) {
    end_with(Status::failed,
             fmt::format("closed descriptor {}, which is the harness's own, {}; close only the "
                         "descriptors that the plugin opened",
                         protocol::worker_socket, when));
  } else if (exit.code != 0 || !reply_) {
    end_with(Status::crashed, fmt::format("called exit with status {} {}", exit.code, when));
  }
}

std::string WorkerProcess::stderr_tail() const {
  std::string tail = workers_.secrets.hidden(tail_);
  if (tail.size() <= tail_size) return tail;
  tail.erase(0, tail.size() - tail_size);
  const std::size_t first_line = tail.find('\n');
  return first_line < tail_size / 2 ? tail.substr(first_line + 1) : tail;
}

protocol::Reply run_task(const Workers& workers, const protocol::Task& task,
                         WorkerOptions options) {
  return WorkerProcess(workers, task, std::move(options)).finish();
}

std::string explain(const results::Outcome& outcome) {
  const std::string_view tail = base::trim(outcome.stderr_tail);
  return tail.empty() ? outcome.message : fmt::format("{}\n{}", outcome.message, tail);
}

}  // namespace harness::supervisor
