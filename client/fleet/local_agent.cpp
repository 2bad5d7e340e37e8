#include "client/fleet/local_agent.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <system_error>
#include <vector>

#include "proto/support/files.h"
#include "proto/support/text.h"

namespace clbench::fleet {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kStartLimit{60};
constexpr std::chrono::seconds kStopLimit{10};
constexpr std::string_view kReady = "listening on ";
// Leaves room for the rest within the 107 bytes of a socket's path.
constexpr std::size_t kMaxParentLength = 70;
constexpr off_t kLastWordsBytes = 600;

[[noreturn]] void fail(int error, const std::string& what) {
  throw std::system_error(error, std::generic_category(), what);
}

fs::path make_private_folder() {
  for (const char* parent :
       std::array<const char*, 3>{std::getenv("XDG_RUNTIME_DIR"), std::getenv("TMPDIR"), "/tmp"}) {
    std::string path = parent != nullptr ? parent : "";
    if (!path.starts_with('/') || path.size() > kMaxParentLength) continue;
    path += "/clbench-XXXXXX";
    if (::mkdtemp(path.data()) != nullptr) return path;
  }
  fail(errno, "cannot make a folder in /tmp for the local agent's socket");
}

struct Pipe {
  Descriptor read_end;
  Descriptor write_end;
};

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) fail(errno, "cannot make a pipe to the local agent");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

enum class Heard { kReadyLine, kEnd, kNothing };

Heard listen_to(const Descriptor& output, std::chrono::seconds limit) {
  const Clock::time_point deadline = Clock::now() + limit;
  std::string text;
  while (Clock::now() < deadline) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    pollfd entry{output.get(), POLLIN, 0};
    if (::poll(&entry, 1, std::max(static_cast<int>(left.count()), 0)) != 1) continue;
    std::array<char, 256> block{};
    const ssize_t count = ::read(output.get(), block.data(), block.size());
    if (count <= 0) return Heard::kEnd;
    text.append(block.data(), count);
    if (text.find('\n', text.find(kReady)) != std::string::npos) return Heard::kReadyLine;
  }
  return Heard::kNothing;
}

}  // namespace

Address LocalAgent::start(const fs::path& program, const std::string& name) {
  folder_ = make_private_folder();
  Address address{.socket_path = folder_ / "agent.sock"};
  spawn(program, name, address);
  const Heard heard = listen_to(output_, kStartLimit);
  if (heard == Heard::kReadyLine) return address;
  throw std::runtime_error(
      "the local agent " + program.string() +
      (heard == Heard::kEnd ? " ended at once: " : " did not start in time: ") + last_words());
}

void LocalAgent::spawn(const fs::path& program, const std::string& name, const Address& address) {
  std::vector<std::string> arguments = {program,
                                        "--listen",
                                        address.text(),
                                        "--name",
                                        name,
                                        "--state-dir",
                                        state_folder() / "local-agent",
                                        "--exit-with-stdin"};
  std::vector<char*> pointers(arguments.size() + 1);
  std::ranges::transform(arguments, pointers.begin(),
                         [](std::string& text) { return text.data(); });
  Pipe input = make_pipe();
  Pipe output = make_pipe();
  log_ = Descriptor(::memfd_create("clbench-agent-log", MFD_CLOEXEC));

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.read_end.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.write_end.get(), STDOUT_FILENO);
  if (log_) posix_spawn_file_actions_adddup2(&actions, log_.get(), STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  // In a session of its own the terminal's Ctrl-C misses it, so it lives to answer the cancel.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
  pid_t pid = 0;
  const int error =
      ::posix_spawn(&pid, program.c_str(), &actions, &attributes, pointers.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    fail(error, "install the package clbench-agent, or name a host with --host: " +
                    program.string() + " cannot be started");
  }
  pid_ = pid;
  input_ = std::move(input.write_end);
  output_ = std::move(output.read_end);
}

std::string LocalAgent::last_words() const {
  std::array<char, kLastWordsBytes> text{};
  const off_t start = std::max<off_t>(::lseek(log_.get(), 0, SEEK_END) - kLastWordsBytes, 0);
  const ssize_t count = ::pread(log_.get(), text.data(), text.size(), start);
  return count > 0 ? clean_text(trim({text.data(), static_cast<std::size_t>(count)}))
                   : "it printed nothing";
}

LocalAgent::~LocalAgent() {
  if (pid_ != 0) {
    input_ = Descriptor();
    if (listen_to(output_, kStopLimit) != Heard::kEnd) ::kill(pid_, SIGKILL);
    while (::waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
    }
  }
  std::error_code ignored;
  if (!folder_.empty()) fs::remove_all(folder_, ignored);
}

}  // namespace clbench::fleet
