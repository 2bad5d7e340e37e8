// Devices behind one switch or root port are each fast alone, and slow together. Their workers are
// separate processes, so they keep in step by the host's clock.
#include <thread>

#include "server/benchmarks/transfer.h"

namespace clbench {
namespace {

using namespace std::chrono_literals;

constexpr auto kWindow = 250ms;
// Leaves time to verify one direction before the next begins.
constexpr auto kPeriod = 500ms;

std::vector<double> copy_through_window(const CheckedCopy& copy, const cl::CommandQueue& queue,
                                        std::optional<HostClock::time_point> start) {
  const HostClock::time_point begin = start.value_or(HostClock::now());
  std::this_thread::sleep_until(begin);
  if (HostClock::now() > begin + kWindow / 2) {
    throw Fault(v1::STATUS_FAILED, "this device missed the start that the others kept");
  }
  std::vector<double> rates;
  while (rates.size() < 3 || HostClock::now() < begin + kWindow) {
    rates.push_back(
        rate(copy.host_words().size_bytes(), time_of([&] { copy.enqueue(queue).wait(); })));
  }
  return rates;
}

}  // namespace

void measure_shared_link(Bench& bench, Workspace& workspace,
                         std::optional<HostClock::time_point> start) {
  const Bytes size = bench.size(64 * kMiB);
  for (const Direction direction : kDirections) {
    const Route route{direction, HostKind::kPinned, size};
    const Figure figure{
        kSharedBandwidth, route.labels({{"devices", start ? "all" : "alone"}}),
        headline_if(start && direction == Direction::kToDevice, "To all devices at once")};
    bench.attempt(figure, [&] {
      CheckedCopy copy = route.copy(workspace);
      const cl::CommandQueue& queue = workspace.session().queue();
      bench.report(
          figure,
          estimate_median(copy.around([&] { return copy_through_window(copy, queue, start); })));
    });
    if (start) *start += kPeriod;
  }
}

}  // namespace clbench
