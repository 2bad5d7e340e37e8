#include "server/host/doctor.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "common/os/system.h"
#include "common/text/text.h"
#include "server/host/kernel_cache.h"
#include "server/host/sysfs.h"

namespace clbench::host {
namespace {

using Diagnoses = std::vector<v1::Diagnosis>;

constexpr const char* kCacheUnwritable = "kernel-cache-unwritable";

struct Vendor {
  std::string_view pci_id;
  std::string_view name;
  std::string_view runtime;
};

constexpr std::array<Vendor, 3> kVendors = {
    {{"0x10de", "NVIDIA",
      "NVIDIA's OpenCL library (nvidia-opencl-icd on Debian; in a container, add `compute` to "
      "NVIDIA_DRIVER_CAPABILITIES)"},
     {kAmdGraphics, "AMD",
      "ROCm's OpenCL runtime, or mesa-opencl-icd with RUSTICL_ENABLE=radeonsi"},
     {"0x8086", "Intel", "Intel's compute runtime (intel-opencl-icd on Debian)"}}};

bool mentions(const std::string& text, std::string_view part) {
  return to_lower(text).find(part) != std::string::npos;
}

v1::Diagnosis explain_fault(const Driver& driver, const v1::DriverFault& fault) {
  if (fault.status() == v1::STATUS_FAILED) {
    return diagnosis(
        "driver-load-failed", v1::HEALTH_PROBLEM, driver.library, fault.error(),
        "Reinstall the driver and what it needs (`ldd` on the library lists that)" +
            (driver.source.empty() ? "." : ", or remove " + driver.source + " if it is stale."));
  }
  return diagnosis(fault.status() == v1::STATUS_CRASHED ? "driver-crashed" : "driver-hung",
                   v1::HEALTH_PROBLEM, driver.library, fault.error(),
                   "Look at `dmesg`, then update or reinstall the driver. `ignore_drivers` in "
                   "agent.toml leaves it out.");
}

v1::Diagnosis explain_no_devices(const Driver& driver) {
  const char* remedy = "This is normal if the host has none of this vendor's hardware.";
  if (mentions(driver.library, "rusticl")) {
    remedy = "Name its devices in the agent's environment, such as RUSTICL_ENABLE=radeonsi,iris.";
  } else if (mentions(driver.library, "nvidia")) {
    remedy =
        "If the host has an NVIDIA GPU, check that `nvidia-smi` works, that the nvidia_uvm module "
        "is loaded and that CUDA_VISIBLE_DEVICES hides nothing.";
  }
  return diagnosis("driver-without-devices", v1::HEALTH_NOTE, driver.library,
                   "the driver offers no device", remedy);
}

v1::Diagnosis explain_cache(const Driver& driver, const KernelCache& cache) {
  return diagnosis(
      kCacheUnwritable, v1::HEALTH_PROBLEM, driver.library,
      fmt::format(
          "PoCL cannot work without its kernel cache, and the user {} cannot write to {}: {}",
          os::user_name(), cache.folder.string(), cache.refusal.message()),
      "Make that folder writable, or set POCL_CACHE_DIR in the agent's environment to one that "
      "is.");
}

void check_driver(const Driver& driver, const v1::Host& found, Diagnoses& diagnoses) {
  const std::string library = clean_text(driver.library);
  if (driver.source.empty()) {
    diagnoses.push_back(diagnosis(
        "missing-icd-file", v1::HEALTH_NOTE, library, describe_unregistered(driver),
        fmt::format("For other programs to find it: mkdir -p /etc/OpenCL/vendors && echo {} > {}",
                    library, driver.missing_file)));
  }
  const bool is_pocl = mentions(fs::path(driver.library).filename(), "pocl");
  const KernelCache cache = is_pocl ? inspect_pocl_cache() : KernelCache();
  if (cache.refusal) diagnoses.push_back(explain_cache(driver, cache));
  const auto fault = std::ranges::find(found.driver_faults(), library, &v1::DriverFault::library);
  if (fault != found.driver_faults().end()) {
    diagnoses.push_back(explain_fault(driver, *fault));
  } else if (!cache.refusal &&
             std::ranges::count(found.devices(), library, &v1::Device::library) == 0) {
    diagnoses.push_back(explain_no_devices(driver));
  }
}

v1::Diagnosis check_device(const v1::Device& device) {
  if (device.status() == v1::STATUS_BUSY) {
    return diagnosis("device-unavailable", v1::HEALTH_PROBLEM, device.id(), device.error(),
                     "Check whether another program has it in an exclusive mode, or computing on "
                     "it is prohibited. If neither, look at `dmesg`.");
  }
  if (device.status() != v1::STATUS_OK) {
    return diagnosis("device-held", v1::HEALTH_PROBLEM, device.id(), device.error(),
                     "Look at `dmesg`; a reset of the device or a reboot ends the process.");
  }
  return diagnosis(
      "device", v1::HEALTH_OK, device.id(),
      fmt::format("{}, driver {} ({})", device.name(), device.driver_version(), device.library()));
}

std::vector<fs::path> device_nodes(const fs::path& root) {
  std::vector<fs::path> nodes;
  for (const char* folder : {"dev", "dev/dri", "dev/accel"}) {
    for (const fs::path& node : os::list_folder(root / folder)) {
      const std::string name = node.filename();
      const std::string kind = name.substr(0, name.find_first_of("0123456789"));
      const bool numbered = kind != name;
      if (name == "nvidiactl" || name == "nvidia-uvm" || name == "kfd" ||
          (numbered && (kind == "nvidia" || kind == "renderD" || kind == "accel"))) {
        nodes.push_back(node);
      }
    }
  }
  return nodes;
}

std::string permission_remedy(const fs::path& node, const std::string& user) {
  const std::string group = os::writing_group(node);
  if (group.empty()) return "Give that user read and write access to it, with a udev rule.";
  return fmt::format("Run `usermod -aG {} {}`, then restart the agent or log in again.", group,
                     user);
}

void check_node(const fs::path& node, Diagnoses& diagnoses) {
  // Opening a node could wake or hang its driver. This check covers control groups too.
  const std::error_code error = os::write_refusal(node, /*and_read=*/true);
  if (!error) return;
  const std::string user = os::user_name();
  diagnoses.push_back(
      diagnosis("device-node-permission", v1::HEALTH_PROBLEM, node,
                fmt::format("the user {} may not open it: {}", user, error.message()),
                error == std::errc::operation_not_permitted
                    ? "A control group withholds it: see the unit's DeviceAllow, the container's "
                      "devices or the batch job's GPU request."
                    : permission_remedy(node, user)));
}

void check_card(const fs::path& folder, const v1::Host& found, Diagnoses& diagnoses) {
  const std::string address = folder.filename();
  // Other makers' display controllers, such as a server's management chip, have no OpenCL.
  const auto* const vendor =
      std::ranges::find(kVendors, os::read_text(folder / "vendor"), &Vendor::pci_id);
  if (vendor == kVendors.end()) return;
  bool any_gpu = false;
  for (const v1::Device& device : found.devices()) {
    if (device.type() == v1::DEVICE_TYPE_CPU) continue;
    any_gpu = true;
    const bool could_be = device.pci_address().empty() &&
                          mentions(device.vendor() + device.name(), to_lower(vendor->name));
    if (device.pci_address() == address || could_be) return;
  }
  // Beside a working GPU this is mostly a processor's own graphics, or another job's card.
  const v1::Health health = any_gpu ? v1::HEALTH_NOTE : v1::HEALTH_PROBLEM;
  if (os::is_present(folder / "driver")) {
    diagnoses.push_back(diagnosis("gpu-without-opencl", health, address,
                                  fmt::format("no OpenCL driver offers this {} GPU", vendor->name),
                                  fmt::format("Install {}.", vendor->runtime)));
  } else {
    diagnoses.push_back(
        diagnosis("no-kernel-driver", health, address,
                  fmt::format("no kernel driver is bound to this {} GPU", vendor->name),
                  "Install or load the vendor's kernel module; `dmesg` says why it did not bind."));
  }
}

}  // namespace

v1::Diagnosis diagnosis(const std::string& code, v1::Health health, const std::string& subject,
                        const std::string& message, const std::string& remedy) {
  v1::Diagnosis made;
  made.set_code(code);
  made.set_health(health);
  made.set_subject(clean_text(subject));
  made.set_message(clean_text(message));
  made.set_remedy(clean_text(remedy));
  return made;
}

Diagnoses check_drivers(const DriverSearch& search, const v1::Host& found) {
  Diagnoses diagnoses;
  if (!search.redirection.empty()) {
    diagnoses.push_back(diagnosis("icd-redirected", v1::HEALTH_NOTE, "environment",
                                  "only the drivers named by " + search.redirection + " are used",
                                  "Unset that to use the drivers in /etc/OpenCL/vendors."));
  }
  for (const BadIcdFile& file : search.bad_files) {
    diagnoses.push_back(diagnosis("bad-icd-file", v1::HEALTH_PROBLEM, file.path, file.cause,
                                  "An ICD file is readable by all and holds one line: the name or "
                                  "path of the driver's library."));
  }
  for (const std::string& library : search.ignored) {
    diagnoses.push_back(diagnosis("driver-ignored", v1::HEALTH_NOTE, library,
                                  "`ignore_drivers` in agent.toml leaves this driver out"));
  }
  for (const Driver& driver : search.drivers) check_driver(driver, found, diagnoses);
  for (const v1::Device& device : found.devices()) diagnoses.push_back(check_device(device));
  if (found.devices().empty()) {
    const bool has_drivers = !search.drivers.empty();
    const bool explained =
        std::ranges::count(diagnoses, kCacheUnwritable, &v1::Diagnosis::code) > 0;
    diagnoses.push_back(diagnosis(
        has_drivers ? "no-devices" : "no-drivers", v1::HEALTH_PROBLEM, "OpenCL",
        has_drivers ? "none of the drivers offers a device" : "no OpenCL driver was found",
        explained
            ? "Give PoCL a kernel cache that it can write."
            : "Install the GPU vendor's OpenCL driver, or pocl-opencl-icd to measure the CPU."));
  }
  return diagnoses;
}

Diagnoses check_hardware(const fs::path& root, const v1::Host& found) {
  Diagnoses diagnoses;
  for (const fs::path& node : device_nodes(root)) check_node(node, diagnoses);
  for (const std::string& address : list_pci_gpus(root)) {
    check_card(pci_folder(root, address), found, diagnoses);
  }
  return diagnoses;
}

}  // namespace clbench::host
