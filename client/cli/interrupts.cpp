#include "client/cli/interrupts.h"

#include <chrono>

#include "client/cli/invocation.h"
#include "proto/support/descriptor.h"

namespace clbench::cli {
namespace {

using Clock = std::chrono::steady_clock;

// `timeout` and `sudo` deliver one request twice, to the process and to its group.
constexpr std::chrono::milliseconds kEcho{100};

// A signal handler can reach nothing but static storage.
struct Requests {
  std::atomic<int> count = 0;
  std::atomic<Clock::time_point> first;
};

Requests& requests() {
  static constinit Requests state;
  return state;
}

void on_signal(int number) {
  Requests& state = requests();
  if (state.count == 0) {
    state.first = Clock::now();
    state.count = 1;
  } else if (number == SIGINT && Clock::now() - state.first.load() > kEcho) {
    write_all(STDERR_FILENO, "\nclbench-client: interrupted again: not waiting for the hosts\n");
    ::_exit(static_cast<int>(ExitStatus::kFailed));
  }
}

}  // namespace

Interrupts::Interrupts() {
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  for (std::size_t i = 0; i < kSignals.size(); ++i) {
    ::sigaction(kSignals[i], nullptr, &previous_[i]);
    const bool under_nohup = kSignals[i] == SIGHUP && previous_[i].sa_handler == SIG_IGN;
    if (!under_nohup) ::sigaction(kSignals[i], &action, nullptr);
  }
}

Interrupts::~Interrupts() {
  // After a request to stop the handler stays, so that its echo cannot cut the output short.
  if (count() > 0) return;
  for (std::size_t i = 0; i < kSignals.size(); ++i)
    ::sigaction(kSignals[i], &previous_[i], nullptr);
}

const std::atomic<int>& Interrupts::count() { return requests().count; }

}  // namespace clbench::cli
