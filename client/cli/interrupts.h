// Ctrl-C during a run.
#pragma once

#include <array>
#include <atomic>
#include <csignal>

namespace clbench::cli {

// While it lives, SIGINT, SIGTERM and SIGHUP raise count() instead of ending the program, and a
// second Ctrl-C exits at once.
class Interrupts {
 public:
  Interrupts();
  Interrupts(const Interrupts&) = delete;
  Interrupts& operator=(const Interrupts&) = delete;
  ~Interrupts();

  // 0, or 1 once the user has asked to stop.
  static const std::atomic<int>& count();

 private:
  static constexpr std::array<int, 3> kSignals = {SIGINT, SIGTERM, SIGHUP};
  std::array<struct sigaction, kSignals.size()> previous_{};
};

}  // namespace clbench::cli
