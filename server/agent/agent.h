// What the service's calls do, apart from gRPC.
#pragma once

#include <functional>
#include <future>
#include <memory>

#include "server/agent/queue.h"
#include "server/agent/surveyor.h"

namespace clbench::agent {

// Calls throw UsageError or Refusal. Thread-safe.
class Agent {
 public:
  // Throws if the worker program does not work.
  explicit Agent(Settings settings);

  // Calls wait for this, because the default name depends on the port that was bound.
  void introduce(const std::string& name,
                 std::optional<std::chrono::system_clock::time_point> certificate_expiry);

  void list_devices(const v1::ListDevicesRequest& request, std::function<void(v1::Host)> reply);
  void diagnose(std::function<void(v1::DiagnoseResponse)> reply);
  const Catalogue& catalogue() const { return catalogue_; }

  // Starts the run, or finds the one that has its id.
  std::shared_ptr<Job> run(const v1::RunRequest& request);
  std::shared_ptr<Job> find_run(const std::string& id);
  std::shared_ptr<Job> cancel_run(const std::string& id);
  std::vector<v1::RunInfo> list_runs() { return queue_.list(); }
  v1::Host latest(const v1::GetLatestRequest& request) const;

  // Cancels and stores the runs, and ends every worker.
  void stop();

 private:
  const Settings settings_;
  Strays strays_;
  const Catalogue catalogue_;
  const Store store_;
  std::promise<v1::Host> introduction_;
  // A host with the agent's name, version and certificate, and no devices.
  const std::shared_future<v1::Host> blank_host_ = introduction_.get_future();
  Surveyor surveyor_;
  Queue queue_;
};

}  // namespace clbench::agent
