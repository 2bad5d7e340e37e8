// The use of one device during a run.
#pragma once

#include <optional>

#include "server/agent/discovery.h"
#include "server/agent/job.h"
#include "server/agent/watch.h"

namespace clbench::agent {

// What the parts of a run share.
struct Site {
  Job& job;
  Supervisor& supervisor;
  Discovery& discovery;
  Watch& watch;
};

// Sees to it that a device is free and has a worker.
class Session {
 public:
  Session(const Site& site, const v1::Device& device);

  // Why the device cannot be used now. Without an obstacle, worker() awaits a request.
  std::optional<Outcome> prepare();

  Worker& worker() const { return *opened_.worker; }
  // Fills in what Measure and Saturate have in common.
  template <typename Order>
  void address(Order& order) const {
    order.set_device_index(opened_.device_index);
    *order.mutable_options() = site_.job.options();
    if (numa_node_) order.set_numa_node(*numa_node_);
  }

  // The program that `force` overrode, in words; empty if there was none.
  const std::string& overridden() const { return overridden_; }

 private:
  std::optional<Outcome> find_obstacle();

  Site site_;
  v1::Device device_;
  Discovery::Opened opened_;
  std::optional<int> numa_node_;
  std::optional<Outcome> obstacle_;
  std::string overridden_;
};

}  // namespace clbench::agent
