#include "base/spawn.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <string_view>
#include <system_error>

#include "base/descriptor.hpp"
#include "base/programs.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): macOS doesn't declare it

namespace harness::base {
namespace {

std::vector<std::string> environment_of(const Launch& launch) {
  const std::map<std::string, std::string>& changes = launch.env;
  std::vector<std::string> entries;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const auto starts_it = [&](const std::string& start) { return text.starts_with(start); };
    if (std::ranges::any_of(launch.unset, starts_it)) continue;
    if (!changes.contains(std::string(text.substr(0, text.find('='))))) entries.emplace_back(text);
  }
  for (const auto& [name, text] : changes) entries.push_back((name + '=').append(text));
  return entries;
}

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

// It has the real cause in place of the error number's own text.
class StartError : public std::system_error {
 public:
  StartError(int number, const std::string& text)
      : std::system_error(number, std::generic_category()), text_(text) {}
  [[nodiscard]] const char* what() const noexcept override { return text_.what(); }

 private:
  std::runtime_error text_;  // which can be copied without throwing
};

[[noreturn]] void fail_to_start(int number, const std::string& name) {
  auto cause = why_cant_start(name);
  if (!cause && (number == ENOENT || number == ENOEXEC) && find_program(name))
    cause = "it was built for another kind of CPU or C library, or is damaged";
  throw StartError(number, "can't start '" + name +
                               "': " + cause.value_or(std::generic_category().message(number)));
}

const char* file_of(const Launch& launch) {
  return launch.file.empty() ? launch.command.at(0).c_str() : launch.file.c_str();
}

struct SpawnSettings {
  explicit SpawnSettings(const Launch& launch) {
    ::posix_spawnattr_init(&attributes);
    ::posix_spawn_file_actions_init(&actions);
    for (const auto& [theirs, ours] : launch.descriptors)
      ::posix_spawn_file_actions_adddup2(&actions, ours, theirs);
    if (launch.isolation == Isolation::none) return;

    const bool is_session = launch.isolation == Isolation::session;
    sigset_t signals;
    sigemptyset(&signals);
    ::posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    if (!is_session) sigdelset(&signals, SIGTSTP);
    ::posix_spawnattr_setsigdefault(&attributes, &signals);
    const int apart = is_session ? POSIX_SPAWN_SETSID : POSIX_SPAWN_SETPGROUP;
    ::posix_spawnattr_setflags(
        &attributes, static_cast<short>(apart | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK));
    for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
      if (launch.descriptors.contains(standard)) continue;
      ::posix_spawn_file_actions_addopen(&actions, standard, "/dev/null", O_RDWR, 0);
    }
  }
  SpawnSettings(const SpawnSettings&) = delete;
  SpawnSettings& operator=(const SpawnSettings&) = delete;
  ~SpawnSettings() {
    ::posix_spawn_file_actions_destroy(&actions);
    ::posix_spawnattr_destroy(&attributes);
  }

  posix_spawnattr_t attributes{};
  posix_spawn_file_actions_t actions{};
};

}  // namespace

pid_t spawn(const Launch& launch) {
  // A benchmark may be timing this call, so the environment is copied only if it must change.
  const bool inherits = launch.env.empty() && launch.unset.empty();
  const auto environment = inherits ? std::vector<std::string>{} : environment_of(launch);
  const SpawnSettings settings(launch);
  pid_t child = -1;
  const int error = ::posix_spawnp(&child, file_of(launch), &settings.actions, &settings.attributes,
                                   pointers_to(launch.command).data(),
                                   inherits ? environ : pointers_to(environment).data());
  if (error != 0) fail_to_start(error, launch.command[0]);
  return child;
}

pid_t spawn_by_fork(const Launch& launch) {
  const std::vector<std::string> environment = environment_of(launch);
  std::vector<char*> variables = pointers_to(environment);
  const std::vector<char*> words = pointers_to(launch.command);
  // Not by execvp, which would hand a file that spawn() refuses to the shell.
  const std::string file = find_program(file_of(launch)).value_or("");
  Link failure = make_pipe();
  const pid_t child = ::fork();
  if (child == 0) {
    for (const auto& [theirs, ours] : launch.descriptors) ::dup2(ours, theirs);
    environ = variables.data();
    ::execv(file.c_str(), words.data());
    const auto error = static_cast<char>(errno);
    ::_exit(::write(failure.far.number(), &error, 1) == 1 ? 127 : 126);
  }
  if (child > 0) {
    failure.far.close();
    const auto error = read_some(failure.near.number());
    if (!error || error->empty()) return child;
    wait_for_exit(child);
    errno = static_cast<unsigned char>(error->front());
  }
  fail_to_start(errno, launch.command[0]);
}

Exit wait_for_exit(pid_t child, rusage* used) {
  int status = 0;
  while (::wait4(child, &status, 0, used) < 0) {
    if (errno != EINTR) throw_errno("lost a child process");
  }
  return WIFSIGNALED(status) ? Exit{.signal = WTERMSIG(status)} : Exit{.code = WEXITSTATUS(status)};
}

}  // namespace harness::base
