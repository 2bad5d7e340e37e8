// Real agents and clients for tests, kept away from the user's state, configuration and host lock.
// A test target depends on the programs that it starts: add_dependencies(NAME clbench-agent ...).
#pragma once

#include <csignal>
#include <memory>
#include <string>
#include <vector>

#include "tests/support/process.h"

namespace clbench::test {

// Environments that show an agent one real driver and no other.
Environment pocl();
Environment rusticl();

// `base` with the variables of `more` added or replaced.
Environment with(Environment base, const Environment& more);

// The processes, zombies included, whose parent is `parent`.
std::vector<pid_t> children_of(pid_t parent);

// A clbench-agent that is ready once the constructor returns. Unless `arguments` say otherwise it
// listens on a free loopback port. Its state, its lock and its XDG folders are under home().
class Agent {
 public:
  explicit Agent(const Environment& environment = pocl(), Arguments arguments = {});
  Agent(const Agent&) = delete;
  Agent& operator=(const Agent&) = delete;
  ~Agent();

  // Such as "127.0.0.1:40123".
  const std::string& address() const { return address_; }
  Process& process() { return *process_; }
  // Holds config/clbench, state/clbench and lock.
  const TempFolder& home() const { return home_; }

  Outcome stop(int signal = SIGTERM);
  // Stops it if it runs, then starts it on the same address with the same state.
  void restart();

  // Its workers, and during a run its probe.
  std::vector<pid_t> children() const { return children_of(process_->pid()); }
  // Waits for that list to empty: an agent reports a run's end before it reaps the last worker.
  bool has_no_children() const;

 private:
  void start();

  TempFolder home_;
  Environment environment_;
  Arguments arguments_;
  std::string address_ = "127.0.0.1:0";
  std::unique_ptr<Process> process_;
};

// Runs clbench-client. Calls on one object share a home, and so a history. In local mode the
// private agent inherits `environment`.
class Client {
 public:
  explicit Client(const Environment& environment = pocl());

  Outcome run(const Arguments& arguments) const;
  std::unique_ptr<Process> start(Arguments arguments) const;

  // Holds config/clbench, state/clbench and lock.
  const TempFolder& home() const { return home_; }
  const Environment& environment() const { return environment_; }

 private:
  TempFolder home_;
  Environment environment_;
};

}  // namespace clbench::test
