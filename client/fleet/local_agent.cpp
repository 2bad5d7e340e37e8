#include "client/fleet/local_agent.h"

#include <chrono>
#include <system_error>

#include "common/os/in_place.h"
#include "common/os/sockets.h"
#include "common/os/system.h"
#include "common/text/text.h"

namespace clbench::fleet {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kStartLimit{60};
constexpr std::chrono::seconds kStopLimit{10};
constexpr std::string_view kReady = "listening on ";
// Leaves room for the rest within the 107 bytes of a socket's path.
constexpr std::size_t kMaxParentLength = 70;
constexpr std::size_t kLastWordsBytes = 600;

constexpr const char* kSocketName = "agent.sock";
constexpr const char* kLockName = "client.lock";

// By name, since anyone may have made a folder in /tmp.
void remove_socket_folder(const fs::path& folder) {
  std::error_code ignored;
  for (const fs::path& path : {folder / kSocketName, folder / kLockName, folder})
    fs::remove(path, ignored);
}

// Those of clients that were killed while their agent started.
void remove_abandoned_folders(const fs::path& parent) {
  std::error_code ignored;
  for (const fs::path& folder : os::list_folder(parent)) {
    if (folder.filename().string().starts_with("clbench-") && !fs::is_symlink(folder, ignored) &&
        os::is_present(folder / kLockName) && os::try_lock_shared(folder / kLockName)) {
      remove_socket_folder(folder);
    }
  }
}

// The file gets its name once it is locked, or another client might take the folder for abandoned.
os::Descriptor lock_folder(const fs::path& folder) {
  os::Descriptor lock = os::lock(folder / kSocketName);
  std::error_code ignored;
  if (lock) fs::rename(folder / kSocketName, folder / kLockName, ignored);
  fs::remove(folder / kSocketName, ignored);
  return lock;
}

fs::path make_socket_folder() {
  for (const std::string& parent :
       {os::variable("XDG_RUNTIME_DIR"), os::variable("TMPDIR"), std::string("/tmp")}) {
    if (!parent.starts_with('/') || parent.size() > kMaxParentLength) continue;
    remove_abandoned_folders(parent);
    if (fs::path folder = os::make_private_folder(parent); !folder.empty()) return folder;
  }
  throw std::system_error(os::last_error(),
                          "cannot make a folder in /tmp for the local agent's socket");
}

enum class Heard { kReadyLine, kEnd, kNothing };

Heard listen_to(const os::Descriptor& output, std::chrono::seconds limit) {
  const Clock::time_point deadline = Clock::now() + limit;
  std::string text;
  while (os::wait_for(output.get(), os::Event::kReadable, deadline - Clock::now())) {
    if (!os::read_some(output.get(), text)) return Heard::kEnd;
    if (text.find('\n', text.find(kReady)) != std::string::npos) return Heard::kReadyLine;
  }
  return Heard::kNothing;
}

}  // namespace

Address LocalAgent::start(const fs::path& program, const std::string& name) {
  folder_ = make_socket_folder();
  folder_lock_ = lock_folder(folder_);
  Address address{.socket_path = folder_ / kSocketName};
  const os::Descriptor log = os::memory_file("clbench-agent-log");
  try {
    os::Pipe input;
    os::Pipe output;
    // The terminal's Ctrl-C misses it, so it lives to answer the cancel.
    pid_ = os::spawn({program, "--listen", address.text(), "--name", name, "--state-dir",
                      os::state_folder() / "local-agent", "--exit-with-stdin"},
                     {input.reader.get(), output.writer.get(), log.get()}, os::Apart::kSession);
    input_ = std::move(input.writer);
    output_ = std::move(output.reader);
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(),
                            "install the package clbench-agent, or name a host with --host: " +
                                program.string() + " cannot be started");
  }

  const Heard heard = listen_to(output_, kStartLimit);
  if (heard == Heard::kReadyLine) {
    socket_ = os::hold(address.socket_path);
    // Some sandboxes cannot connect through /proc.
    if (socket_ && os::is_served(os::path_of(socket_))) {
      address.socket_path = os::path_of(socket_);
      remove_socket_folder(std::exchange(folder_, {}));
    }
    return address;
  }
  const std::string words = clean_text(trim(os::read_tail(log.get(), kLastWordsBytes)));
  throw std::runtime_error(
      "the local agent " + program.string() +
      (heard == Heard::kEnd ? " ended at once: " : " did not start in time: ") +
      (words.empty() ? "it printed nothing" : words));
}

LocalAgent::~LocalAgent() {
  if (pid_ != 0) {
    input_ = os::Descriptor();
    if (listen_to(output_, kStopLimit) != Heard::kEnd) os::kill_group(pid_);
    os::wait_for_end(pid_);
  }
  if (!folder_.empty()) remove_socket_folder(folder_);
}

}  // namespace clbench::fleet
