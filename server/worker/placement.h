// Keeps the worker's threads and memory on the NUMA node that its device hangs from.
#pragma once

#include <optional>
#include <set>
#include <string>

namespace clbench {

struct Placement {
  // Empty means leave the threads where they are.
  std::set<int> cpus;
  bool prefer_memory = false;
  std::string description;
};

// A node can lack CPUs, or memory, or have no CPU that this process may use.
Placement choose_placement(int node, const std::set<int>& node_cpus,
                           const std::set<int>& allowed_cpus, bool node_has_memory);

// Binds this thread, and those that it starts later, as far as it can. Says what it did.
std::string bind_to_node(std::optional<int> node);

}  // namespace clbench
