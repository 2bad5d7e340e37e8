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
  constexpr double kMargin = 1.25;
  Seconds enough = kNear * target;
  std::uint64_t amount = 1;
  for (;;) {
    Seconds time = time_amount(amount);
    // A compilation or a stall can only lengthen a time, so a long one must repeat to be believed.
    for (int again = 0; again < (amount == 1 ? 2 : 1) && time >= enough; ++again) {
      time = std::min(time, time_amount(amount));
    }
    if (amount == 1) enough = std::clamp(kDwarfing * time, target / kLargestStep, enough);
    const auto amount_in = [&](Seconds span) {
      const double step = std::min(kLargestStep, span / std::max(time, Seconds(1e-9)));
      const double scaled = std::round(static_cast<double>(amount) * step);
      return std::clamp<std::uint64_t>(static_cast<std::uint64_t>(scaled), 1, most);
    };
    if (time >= enough || amount_in(target) == amount) return amount_in(target);
    // A trial need only be long enough to scale from.
    amount = std::max(amount + 1, amount_in(kMargin * enough));
  }
}

std::uint64_t tune_width(std::uint64_t guess, std::uint64_t most, std::uint64_t units,
                         const std::function<Seconds(std::uint64_t, std::uint64_t)>& time_work) {
  constexpr std::uint64_t kStep = 4;
  constexpr double kClearGain = 1.15;
  const auto rate_at = [&](std::uint64_t groups, std::uint64_t each) {
    // The first launch of a shape may include a compilation.
    const Seconds time = std::min(time_work(groups, each), time_work(groups, each));
    return static_cast<double>(groups * each) / std::max(time.count(), 1e-9);
  };
  std::uint64_t groups = guess;
  double narrow = rate_at(groups, units);
  // Later trials are to last as long, or else fixed costs would hide a gain.
  const double length = static_cast<double>(groups * units) / narrow;
  for (; groups * kStep <= most; groups *= kStep) {
    const auto each = std::llround(narrow * length / static_cast<double>(groups * kStep));
    const double wide = rate_at(groups * kStep, std::clamp<std::uint64_t>(each, 1, units));
    // Once the guess has proved wrong, a small gain is worth having too.
    if (wide < kClearGain * narrow)
      return groups > guess && wide > narrow ? groups * kStep : groups;
    narrow = wide;
  }
  return groups;
}

}  // namespace clbench
