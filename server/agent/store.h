// What an agent keeps on disk. Each file is replaced whole and starts with its format's version.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "clbench/v1/agent.pb.h"

namespace clbench::agent {

struct StoredRun {
  v1::RunInfo info;
  // Serialized RunResponse messages, of which the last is `finished`.
  std::vector<std::string> events;
};

// Holds nothing in memory, so several agents may share a folder. Writing throws std::runtime_error.
class Store {
 public:
  Store(std::filesystem::path folder, std::size_t keep_runs);

  // Also removes the oldest runs beyond the limits.
  void save_run(const StoredRun& run) const;
  std::optional<StoredRun> load_run(const std::string& id) const;
  std::vector<v1::RunInfo> list_runs() const;

  // Throws std::runtime_error if a newer release wrote the file, which is then left as it is.
  v1::Host latest() const;
  // The caller holds the host's lock.
  void update_latest(const v1::Host& found, const v1::Device& measured) const;

 private:
  void prune() const;

  std::filesystem::path folder_;
  std::size_t keep_runs_;
};

// Adds a device's results to `latest`. One that was narrowed, skipped or cancelled does not
// displace a fuller one. `found` lists the devices that the host has now; others are kept for 30
// days.
void merge_latest(const v1::Host& found, const v1::Device& measured, v1::Host& latest);

}  // namespace clbench::agent
