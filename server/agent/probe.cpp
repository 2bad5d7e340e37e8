#include "server/agent/probe.h"

#include <poll.h>
#include <sys/prctl.h>

#include <algorithm>
#include <set>
#include <thread>

#include "proto/support/descriptor.h"
#include "proto/support/text.h"
#include "server/agent/log.h"
#include "server/host/nvml.h"
#include "server/host/sysfs.h"
#include "server/protocol/channel.h"

namespace clbench::agent {
namespace {

constexpr const char* kSubject = "the GPU probe";
// For a probe that has started; it mostly needs a few milliseconds.
constexpr Seconds kLookLimit{10};

// A request is small enough for a pipe to deliver it whole.
bool read_look(host::Look& look) {
  FrameLength length = 0;
  if (::read(kRequestDescriptor, &length, sizeof length) != sizeof length) return false;
  std::string bytes(length, '\0');
  return ::read(kRequestDescriptor, bytes.data(), length) == static_cast<ssize_t>(length) &&
         look.ParseFromString(bytes);
}

// Even while NVML hangs.
void exit_with_agent() {
  std::thread([] {
    pollfd requests{kRequestDescriptor, 0, 0};
    while (::poll(&requests, 1, -1) <= 0) continue;
    std::_Exit(0);
  }).detach();
}

}  // namespace

void serve_probe(const fs::path& root, bool use_nvml) {
  // Started through /proc/self/exe, it would show as "exe".
  ::prctl(PR_SET_NAME, "clbench-probe");
  exit_with_agent();
  std::optional<host::Nvml> nvml;
  std::string nvml_error;
  try {
    const auto library =
        host::find_library(root, host::variable("LD_LIBRARY_PATH"), host::kNvmlLibrary);
    if (use_nvml && library) nvml.emplace(*library);
  } catch (const std::runtime_error& error) {
    nvml_error = clean_text(error.what());
  }
  const std::vector<std::string> on_bus = host::list_pci_gpus(root);
  for (host::Look look; read_look(look);) {
    host::Snapshot snapshot;
    snapshot.set_nvml_error(nvml_error);
    std::set<std::string> addresses(on_bus.begin(), on_bus.end());
    // An OpenCL device, such as an FPGA, may be of any PCI class.
    if (!look.focus().empty() && host::is_present(host::pci_folder(root, look.focus()))) {
      addresses.insert(look.focus());
    }
    for (const std::string& address : addresses) {
      *snapshot.add_gpus() = host::read_sysfs_gpu(root, address, address == look.focus());
    }
    if (nvml) nvml->read(look, snapshot);
    write_all(kEventDescriptor, frame(snapshot));
  }
  std::_Exit(0);
}

Probe::Probe(Supervisor& supervisor, const Settings& settings)
    : supervisor_(supervisor), settings_(settings) {
  if (const auto hold = supervisor_.strays().hold_on(kSubject)) {
    trouble_ = std::string(kSubject) + " is " + *hold;
  } else {
    start();
  }
}

void Probe::start() {
  has_answered_ = false;
  try {
    // This path works even after an upgrade has replaced the program's file.
    child_ = supervisor_.start({"/proc/self/exe", std::string(kProbeFlag), settings_.system_root,
                                use_nvml_ ? "nvml" : "sysfs"},
                               kSubject);
  } catch (const std::system_error& error) {
    trouble_ = clean_text(error.what());
  }
}

void Probe::request(const std::string& focus) {
  if (!child_ || due_) return;
  host::Look look;
  look.set_focus(focus);
  child_->send(look);
  due_ = after(std::min(settings_.discovery_timeout, has_answered_ ? kLookLimit : Seconds::max()));
}

bool Probe::receive(host::Snapshot& snapshot) {
  if (!due_) return false;
  if (child_->receive(snapshot)) {
    due_.reset();
    has_answered_ = true;
    if (!snapshot.nvml_error().empty()) trouble_ = "NVML does not start: " + snapshot.nvml_error();
    return true;
  }
  if (!child_->fate() && Clock::now() < *due_) return false;
  trouble_ = std::string("the process that reads ") + (use_nvml_ ? "NVML and sysfs " : "sysfs ") +
             child_->fate().value_or("did not answer");
  log_warning(trouble_);
  due_.reset();
  child_.reset();
  if (std::exchange(use_nvml_, false)) start();
  return false;
}

host::Snapshot Probe::look(const std::string& focus, const Condition& cancelled) {
  host::Snapshot snapshot;
  // An answer that is already on its way is out of date.
  supervisor_.wait([&] { return receive(snapshot) || !due_ || cancelled(); });
  snapshot.Clear();
  supervisor_.wait([&] {
    request(focus);
    return receive(snapshot) || !child_ || cancelled();
  });
  return snapshot;
}

}  // namespace clbench::agent
