#include "client/fleet/network.h"

#include <algorithm>

namespace clbench::fleet {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds kTick{100};
constexpr milliseconds kShortTick{4};

// Thousands of handshakes begun at once would all end late, past their timeouts. A host that keeps
// silent soon gives its place up, so that it does not hold the others back.
constexpr std::size_t kMaxHandshakes = 64;
constexpr Seconds kHandshakePatience{0.25};

struct Handshake {
  const Session* session;
  Time began;
};

}  // namespace

void Network::drive(const std::vector<std::unique_ptr<Session>>& sessions) {
  std::vector<Handshake> handshakes;
  std::size_t begun = 0;
  std::size_t first_open = 0;
  Time last_tick = now();
  for (;;) {
    std::erase_if(handshakes, [time = now()](const Handshake& handshake) {
      return !handshake.session->connecting() || time - handshake.began > kHandshakePatience;
    });
    const bool ending =
        interrupts() > 0 || (options.deadline && now() > started + *options.deadline);
    for (; begun < sessions.size() && (ending || handshakes.size() < kMaxHandshakes); ++begun) {
      sessions[begun]->advance();
      handshakes.push_back({sessions[begun].get(), now()});
    }
    if (now() - last_tick >= (tick_soon ? kShortTick : kTick)) {
      tick_soon = false;
      for (std::size_t i = first_open; i < begun; ++i) sessions[i]->advance();
      last_tick = now();
    }
    while (first_open < begun && sessions[first_open]->done()) ++first_open;
    if (first_open == sessions.size()) return;
    const Seconds left = last_tick + (tick_soon ? kShortTick : kTick) - now();
    calls.handle_next(std::max(std::chrono::ceil<milliseconds>(left), milliseconds(0)));
  }
}

int Network::interrupts() const {
  return std::max(options.interrupts != nullptr ? options.interrupts->load() : 0, aborted ? 1 : 0);
}

}  // namespace clbench::fleet
