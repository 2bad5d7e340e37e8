#include "server/agent/strays.h"

#include <fmt/core.h>
#include <sys/wait.h>

#include <algorithm>
#include <fstream>

#include "proto/support/files.h"
#include "proto/support/text.h"
#include "server/agent/log.h"
#include "server/host/system.h"

namespace clbench::agent {
namespace {

constexpr std::string_view kHeader = "clbench-held 1";

// Positions in /proc/PID/stat, counted from after the program's name.
constexpr std::size_t kState = 1;
constexpr std::size_t kThreads = 18;
constexpr std::size_t kStartTime = 20;

// Empty for a process that has ended.
std::string birth_of(pid_t pid) {
  const std::string line = host::read_text(fmt::format("/proc/{}/stat", pid));
  const auto fields = split(std::string_view(line).substr(line.rfind(')') + 1), ' ');
  if (fields.size() <= kStartTime || (fields[kState] == "Z" && fields[kThreads] == "1")) return "";
  return host::read_text("/proc/sys/kernel/random/boot_id") + "+" + fields[kStartTime];
}

bool is_gone(pid_t pid, const std::string& birth) {
  // Only a process that still matches is waited for: its id may by now be a new worker's.
  const std::string now = birth_of(pid);
  if (!now.empty()) return now != birth;
  return ::waitpid(pid, nullptr, WNOHANG) != 0;
}

}  // namespace

Strays::Strays(std::filesystem::path file) : file_(std::move(file)) {
  std::ifstream stream(file_);
  if (std::string header; !std::getline(stream, header) || header != kHeader) return;
  for (Stray stray; std::getline(stream >> stray.pid >> stray.birth >> std::ws, stray.subject);) {
    if (stray.pid > 0 && birth_of(stray.pid) == stray.birth) strays_.push_back(stray);
  }
}

void Strays::add(pid_t pid, const std::string& subject) {
  log_warning(fmt::format("process {} cannot be killed; {} is held back", pid, subject));
  const std::scoped_lock lock(mutex_);
  const std::string birth = birth_of(pid);
  strays_.push_back({pid, birth.empty() ? "ended" : birth, subject});
  save();
}

std::optional<std::string> Strays::hold_on(const std::string& subject) {
  const std::scoped_lock lock(mutex_);
  const auto gone = [](const Stray& stray) { return is_gone(stray.pid, stray.birth); };
  if (std::erase_if(strays_, gone) > 0) save();
  const auto stray = std::ranges::find(strays_, subject, &Stray::subject);
  if (stray == strays_.end()) return std::nullopt;
  return fmt::format(
      "held back until process {}, which is stuck in the driver and cannot be killed, is gone",
      stray->pid);
}

void Strays::save() const {
  std::string text = std::string(kHeader) + "\n";
  for (const Stray& stray : strays_) {
    text += fmt::format("{} {} {}\n", stray.pid, stray.birth, stray.subject);
  }
  try {
    std::filesystem::create_directories(file_.parent_path());
    replace_file(file_, text);
  } catch (const std::system_error& error) {
    log_warning(error.what());
  }
}

}  // namespace clbench::agent
