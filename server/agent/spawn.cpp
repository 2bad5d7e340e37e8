#include "server/agent/spawn.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>

#include <array>
#include <csignal>
#include <system_error>

#include "server/protocol/channel.h"

namespace clbench::agent {
namespace {

constexpr int kFirstFreeDescriptor = kCallPageDescriptor + 1;

int checked(int result) {
  if (result >= 0) return result;
  throw std::system_error(errno, std::generic_category(), "cannot set up a process");
}

// Moves a descriptor clear of the numbers that the child's own are about to take.
Descriptor raised(const Descriptor& original) {
  return Descriptor(checked(::fcntl(original.get(), F_DUPFD_CLOEXEC, kFirstFreeDescriptor)));
}

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    checked(::pipe2(ends.data(), O_CLOEXEC));
    const Descriptor first(ends[0]);
    const Descriptor second(ends[1]);
    reader = raised(first);
    writer = raised(second);
  }

  Descriptor reader;
  Descriptor writer;
};

Descriptor never_blocking(Descriptor descriptor) {
  checked(::fcntl(descriptor.get(), F_SETFL, O_NONBLOCK));
  return descriptor;
}

// The agent blocks and ignores some signals, and a child would inherit that.
void start_afresh(posix_spawnattr_t& attributes) {
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
}

}  // namespace

Spawned spawn(std::vector<std::string> command) {
  Pipe requests;
  Pipe events;
  Pipe output;
  Spawned child{0, never_blocking(std::move(requests.writer)),
                never_blocking(std::move(events.reader)), never_blocking(std::move(output.reader)),
                raised(Descriptor(checked(::memfd_create("clbench-call", MFD_CLOEXEC))))};
  checked(::ftruncate(child.call_page.get(), ::sysconf(_SC_PAGESIZE)));

  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output.writer.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.writer.get(), STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, requests.reader.get(), kRequestDescriptor);
  posix_spawn_file_actions_adddup2(&actions, events.writer.get(), kEventDescriptor);
  posix_spawn_file_actions_adddup2(&actions, child.call_page.get(), kCallPageDescriptor);
  posix_spawn_file_actions_addclosefrom_np(&actions, kFirstFreeDescriptor);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  start_afresh(attributes);
  const int error =
      posix_spawn(&child.pid, arguments.front(), &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), "cannot start " + command.front());
  }
  return child;
}

}  // namespace clbench::agent
