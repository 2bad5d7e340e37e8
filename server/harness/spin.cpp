#include "server/harness/spin.h"

#include "embedded/harness.cl.h"
#include "server/harness/tuning.h"

namespace clbench {
namespace {

constexpr std::uint64_t kStepsPerRound = 64;
// Display watchdogs strike at about two seconds.
constexpr Seconds kLongest(0.25);

}  // namespace

Spin::Spin(Workspace& workspace, Seconds target)
    : kernel_(workspace.session().kernel(kernels::harness_cl, "spin")),
      group_(workspace.session().group_size(kernel_, 64)),
      items_(group_ * workspace.session().compute_units()),
      check_(workspace.kernel_output(items_ * sizeof(Word)), 0, items_) {
  Session& session = workspace.session();
  const std::uint64_t most = session.is_cpu() ? kMostLoopTurns : std::uint64_t{1} << 24;
  set_rounds(tune_amount(std::min(target, kLongest), most, [&](std::uint64_t rounds) {
    set_rounds(rounds);
    return time_of([&] { enqueue(session.queue()).wait(); });
  }));
}

void Spin::set_rounds(std::uint64_t rounds) {
  const Affine total = steps(rounds * kStepsPerRound);
  set_arguments(kernel_, check_.buffer(), static_cast<Word>(rounds), kStep.a, kStep.c, total.a,
                total.c);
}

cl::Event Spin::enqueue(const cl::CommandQueue& queue) const {
  return launch(queue, kernel_, items_, group_);
}

Seconds Spin::time(const cl::CommandQueue& queue) {
  return check_.around([&] { return time_of([&] { enqueue(queue).wait(); }); });
}

}  // namespace clbench
