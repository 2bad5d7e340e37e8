#include "server/worker/placement.h"

#include <numa.h>
#include <sched.h>

#include <algorithm>
#include <iterator>

namespace clbench {
namespace {

std::set<int> cpus_where(const auto& holds) {
  std::set<int> cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (holds(cpu)) cpus.insert(cpu);
  }
  return cpus;
}

}  // namespace

Placement choose_placement(int node, const std::set<int>& node_cpus,
                           const std::set<int>& allowed_cpus, bool node_has_memory) {
  Placement placement;
  std::ranges::set_intersection(node_cpus, allowed_cpus,
                                std::inserter(placement.cpus, placement.cpus.end()));
  placement.prefer_memory = node_has_memory;
  const std::string name = "node " + std::to_string(node);
  const std::string lack = node_cpus.empty() ? "no CPUs" : "no CPU that this process may use";
  if (placement.cpus.empty()) {
    placement.description = node_has_memory ? "memory on " + name + ", which has " + lack
                                            : "not bound: " + name + " has no memory and " + lack;
  } else {
    placement.description = node_has_memory ? "threads and memory on " + name
                                            : "threads on " + name + ", which has no memory";
  }
  return placement;
}

std::string bind_to_node(std::optional<int> node) {
  if (!node || *node < 0) return "not bound: the device's node is unknown";
  cpu_set_t allowed;
  if (::numa_available() < 0 || ::sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
    return "not bound: this system offers no NUMA control";
  }
  if (*node > ::numa_max_node()) return "not bound: there is no node " + std::to_string(*node);
  const Placement placement =
      choose_placement(*node, cpus_where([&](int cpu) { return ::numa_node_of_cpu(cpu) == *node; }),
                       cpus_where([&](int cpu) { return CPU_ISSET(cpu, &allowed); }),
                       ::numa_node_size64(*node, nullptr) > 0);
  if (!placement.cpus.empty()) {
    CPU_ZERO(&allowed);
    for (const int cpu : placement.cpus) CPU_SET(cpu, &allowed);
    if (::sched_setaffinity(0, sizeof allowed, &allowed) != 0) {
      return "not bound: the system refused to move the worker";
    }
  }
  if (placement.prefer_memory) ::numa_set_preferred(*node);
  return placement.description;
}

}  // namespace clbench
