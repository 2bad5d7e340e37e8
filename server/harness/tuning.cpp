#include "server/harness/tuning.h"

#include <algorithm>
#include <cmath>

namespace clbench {

std::uint64_t tune_amount(Seconds target, std::uint64_t most,
                          const std::function<Seconds(std::uint64_t)>& time_amount) {
  constexpr double kLargestStep = 16;
  // Fixed costs are small enough to scale in proportion from this share of the target, or from this
  // many times the smallest amount's time, which includes them.
  constexpr double kNear = 0.4;
  constexpr double kDwarfing = 50;
  Seconds enough = kNear * target;
  std::uint64_t amount = 1;
  for (;;) {
    Seconds time = time_amount(amount);
    // A compilation or a stall can only lengthen a time, so a long one must repeat to be believed.
    for (int again = 0; again < (amount == 1 ? 2 : 1) && time >= enough; ++again) {
      time = std::min(time, time_amount(amount));
    }
    if (amount == 1) enough = std::clamp(kDwarfing * time, target / kLargestStep, enough);
    const double step = std::min(kLargestStep, target / std::max(time, Seconds(1e-9)));
    const double scaled = std::round(static_cast<double>(amount) * step);
    const auto next = std::clamp<std::uint64_t>(static_cast<std::uint64_t>(scaled), 1, most);
    if (time >= enough || next == amount) return next;
    amount = next;
  }
}

}  // namespace clbench
