#include "server/harness/tuning.h"

#include <algorithm>
#include <cmath>

namespace clbench {

std::uint64_t tune_amount(Seconds target, std::uint64_t most,
                          const std::function<Seconds(std::uint64_t)>& time_amount) {
  constexpr double kLargestStep = 16;
  // From this share of the target, fixed costs are small enough to scale in proportion.
  constexpr double kNear = 0.4;
  std::uint64_t amount = 1;
  for (;;) {
    Seconds time = time_amount(amount);
    // A compilation or a stall can only lengthen a time, so a long one must repeat to be believed.
    for (int again = 0; again < (amount == 1 ? 2 : 1) && time >= kNear * target; ++again) {
      time = std::min(time, time_amount(amount));
    }
    const double step = std::min(kLargestStep, target / std::max(time, Seconds(1e-9)));
    const double scaled = std::round(static_cast<double>(amount) * step);
    const auto next = std::clamp<std::uint64_t>(static_cast<std::uint64_t>(scaled), 1, most);
    if (time >= kNear * target || next == amount) return next;
    amount = next;
  }
}

}  // namespace clbench
