// Plain blocking calls to an agent.
#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "clbench/v1/agent.pb.h"

namespace clbench::test {

// Its message starts with the status, as in "NOT_FOUND: …".
class CallError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Each call throws CallError unless it ends with OK. Thread-safe.
class Caller {
 public:
  using Events = std::vector<v1::RunResponse>;
  using Until = std::function<bool(const v1::RunResponse&)>;

  explicit Caller(const std::string& address);

  // Reads a run's stream to its end, or drops it at the first event for which `until` holds.
  Events stream(const v1::RunRequest& request, const Until& until = {}) const;
  // The host of a new run's last event.
  v1::Host run(const v1::RunOptions& options = {}) const;

  v1::Host devices(const v1::ListDevicesRequest& request = {}) const;
  v1::ListBenchmarksResponse benchmarks() const;
  v1::GetRunResponse get(const std::string& id) const;
  v1::ListRunsResponse list() const;
  v1::RunInfo cancel(const std::string& id) const;
  v1::Host latest(const v1::GetLatestRequest& request = {}) const;
  v1::DiagnoseResponse diagnose() const;

 private:
  struct Connection;
  std::shared_ptr<Connection> connection_;
};

}  // namespace clbench::test
