// Which agents a command talks to.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "client/inventory/inventory.h"

namespace clbench::fleet {

struct Target : InventoryHost {
  // This machine, through a private agent.
  bool local = false;
  // Why it cannot be contacted, where that is known beforehand.
  std::string error;

  // Its agent is this client's own, and ends with the connection.
  bool is_private() const { return local || address.ssh; }
};

// --host, --inventory and --group.
struct HostChoice {
  std::vector<std::string> hosts;
  std::filesystem::path inventory;
  std::vector<std::string> groups;
};

// With nothing chosen, this machine. With both hosts and an inventory, those hosts, with the
// settings that the inventory has for them. Import-only hosts are left out, so the list may be
// empty. Throws UsageError.
std::vector<Target> choose_targets(const HostChoice& choice);

Target local_target();

}  // namespace clbench::fleet
