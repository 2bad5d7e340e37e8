// Answers questions about the host's devices without disturbing a run.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "server/agent/discovery.h"

namespace clbench::agent {

// Between runs it lists the devices afresh, once for all who ask at the time. During a run, its own
// or another agent's, it answers from the last list. Thread-safe.
class Surveyor {
 public:
  struct Answer {
    Survey survey;
    // Only where a question asked for the probe to be tried.
    std::string probe_trouble;
    // Not empty if there is no survey.
    std::string error;
  };
  using Reply = std::function<void(const Answer&)>;

  Surveyor(const Settings& settings, Strays& strays);
  Surveyor(const Surveyor&) = delete;
  Surveyor& operator=(const Surveyor&) = delete;
  ~Surveyor();

  // `reply` is called on the surveyor's thread. Throws Refusal.
  void ask(bool try_probe, Reply reply);

  // A run's own discovery, which never overlaps the surveyor's. The run lasts until run_ended().
  Survey survey_for_run(Discovery& discovery, const Condition& cancelled);
  void run_ended() { run_active_ = false; }

  void stop();

 private:
  Answer answer(bool try_probe);
  void work();

  const Settings& settings_;
  Strays& strays_;
  std::atomic<bool> run_active_ = false;
  std::atomic<bool> stopping_ = false;

  // Held for the length of a discovery, and guards `last_`.
  std::timed_mutex discovering_;
  std::optional<Survey> last_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Reply> pending_;
  bool probe_wanted_ = false;
  std::thread thread_;
};

}  // namespace clbench::agent
