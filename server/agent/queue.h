// The agent's runs: those that wait, the one in progress, and those on disk.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "server/agent/job.h"

namespace clbench::agent {

// Runs one job at a time, in the order of their requests, on a thread of its own. Thread-safe.
class Queue {
 public:
  // Takes a job to its finish(), and returns what that returned. Soon, if the job is cancelled.
  using Runner = std::function<bool(Job&)>;

  Queue(const Store& store, std::size_t limit, Runner runner);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  // The run with this id, which is queued with `options` if it is new. Throws Refusal.
  std::shared_ptr<Job> submit(const std::string& id, const v1::RunOptions& options);
  // Throws Refusal.
  std::shared_ptr<Job> find(const std::string& id);
  std::shared_ptr<Job> cancel(const std::string& id);
  // Newest first.
  std::vector<v1::RunInfo> list();

  // Cancels every run, and returns once all have finished.
  void stop();

 private:
  std::shared_ptr<Job> lookup(const std::string& id);
  std::size_t runs_ahead(std::size_t position) const;
  void announce(std::size_t position) const;
  void keep_unstored(std::shared_ptr<Job> job);
  void work();

  const Store& store_;
  const std::size_t limit_;
  const Runner runner_;

  std::mutex mutex_;
  std::condition_variable changed_;
  // Every job in memory, so that all who read a run share one copy.
  std::map<std::string, std::weak_ptr<Job>> loaded_;
  std::deque<std::shared_ptr<Job>> waiting_;
  std::shared_ptr<Job> running_;
  // The last few finished runs that a full or read-only disk did not take.
  std::deque<std::shared_ptr<Job>> unstored_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace clbench::agent
