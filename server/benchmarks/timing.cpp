// What do a profiler's "host time" and "device time" mean here, and can either be believed?
#include <cmath>

#include "embedded/timing.cl.h"
#include "server/benchmarks/axes.h"
#include "server/benchmarks/catalogue.h"
#include "server/harness/event_timer.h"
#include "server/harness/spin.h"

namespace clbench {
namespace {

using namespace std::chrono_literals;

constexpr Metric kHostTime{
    "host_time", "s", v1::BETTER_LOWER,
    "the host's time in a launch: to completion if it blocks, else only the call"};
constexpr Metric kDeviceTime{"device_time", "s", v1::BETTER_LOWER,
                             "the same launch from start to end, by the event timer"};
constexpr Metric kLaunchOverhead{"launch_overhead", "s", v1::BETTER_LOWER,
                                 "a blocking launch's host time less its device time"};
constexpr Metric kEarlyFinishShare{
    "early_finish_share", "ratio", v1::BETTER_UNSPECIFIED,
    "how often clFinish, after a clFlush, returns while a kernel is still running", true};

// Compares two equal buffers over a square of work-items.
class Comparison {
 public:
  Comparison(Workspace& workspace, Bytes size)
      : side_(std::min<std::size_t>(kSide, static_cast<std::size_t>(std::sqrt(words_in(size))))),
        left_(workspace.device_for_kernels(size, Slot::kFirst)),
        right_(workspace.device_for_kernels(size, Slot::kSecond)),
        check_(workspace.kernel_output(side_ * side_ * sizeof(Word)), 0, side_ * side_),
        kernel_(workspace.session().kernel(kernels::timing_cl, "compare_buffers")) {
    left_->hold_pattern(words_in(size));
    right_->hold_pattern(words_in(size));
    const auto slice = static_cast<Word>(words_in(size) / (side_ * side_));
    // A fixed amount of work, so that its time can be followed from night to night.
    const Word passes = workspace.session().is_cpu() ? 1 : kPassesOnAccelerators;
    set_arguments(kernel_, left_->buffer(), right_->buffer(), check_.buffer(), slice, passes);
  }

  struct Times {
    Seconds in_call;
    TimedCommand whole;
  };

  Times time(const cl::CommandQueue& queue) {
    return check_.around([&] {
      const Stopwatch watch;
      const cl::Event event = launch(queue, kernel_, {side_, side_});
      const Seconds in_call = watch.elapsed();
      event.wait();
      return Times{in_call, {watch.elapsed(), event}};
    });
  }

 private:
  static constexpr std::size_t kSide = 159;
  static constexpr Word kPassesOnAccelerators = 16;

  std::size_t side_;
  std::shared_ptr<DeviceMemory> left_;
  std::shared_ptr<DeviceMemory> right_;
  OutputCheck check_;
  cl::Kernel kernel_;
};

Variant host_time(Workspace& workspace, Bytes size, bool blocking) {
  return {{{kHostTime, {{"wait", blocking ? "blocking" : "nonblocking"}}}},
          [&workspace, size, blocking]() -> Trial {
            return [comparison = Comparison(workspace, size), queue = workspace.session().queue(),
                    blocking]() mutable {
              const Comparison::Times times = comparison.time(queue);
              return std::vector{(blocking ? times.whole.host : times.in_call).count()};
            };
          }};
}

Variant device_time(Workspace& workspace, Bytes size, bool blocking, const TimerCheck& timer) {
  std::vector<Figure> figures = {
      {kDeviceTime, {{"wait", blocking ? "blocking" : "nonblocking"}}, "", v1::CLOCK_DEVICE}};
  if (blocking) figures.push_back({kLaunchOverhead, {}, "Host less device time", v1::CLOCK_DEVICE});
  return {figures, [&workspace, &timer, size]() -> Trial {
            timer.require_trust();
            return [comparison = Comparison(workspace, size),
                    queue = workspace.session().profiling_queue()]() mutable {
              const TimedCommand whole = comparison.time(queue).whole;
              const Seconds on_device = event_time(whole.event);
              return std::vector{on_device.count(), (whole.host - on_device).count()};
            };
          }};
}

bool finish_returns_early(Spin& spin, const cl::CommandQueue& queue) {
  return spin.check().around([&] {
    const cl::Event event = spin.enqueue(queue);
    queue.flush();
    queue.finish();
    const bool early = !has_ended(event);
    event.wait();
    return early;
  });
}

void measure_early_finish(Bench& bench, Workspace& workspace) {
  const Figure figure{kEarlyFinishShare, {}};
  if (!bench.wants(figure)) return;
  bench.attempt(figure, [&] {
    Spin spin(workspace, 1ms);
    const auto trials = bench.by_profile<std::size_t>(10, 30, 300);
    std::size_t early = 0;
    for (std::size_t i = 0; i < trials; ++i) {
      early += finish_returns_early(spin, workspace.session().queue()) ? 1 : 0;
    }
    bench.report(figure, estimate_share(early, trials));
  });
}

void run(Bench& bench, Workspace& workspace) {
  TimerCheck timer(bench);
  timer.check_kernel(workspace);
  timer.check("write", [&]() -> TimerCheck::Command {
    return [copy = CheckedCopy(workspace, Direction::kToDevice, HostKind::kPinned,
                               bench.size(16 * kMiB)),
            queue = workspace.session().profiling_queue()]() mutable {
      return copy.around([&] { return time_command([&] { return copy.enqueue(queue); }); });
    };
  });
  const Bytes size = bench.device_sizes({12 * kMiB}).front();
  bench.measure({host_time(workspace, size, true), host_time(workspace, size, false),
                 device_time(workspace, size, true, timer),
                 device_time(workspace, size, false, timer)});
  measure_early_finish(bench, workspace);
}

}  // namespace

Benchmark timing_benchmark() {
  return {"timing",
          "Host time against device time, and whether the event timer and clFinish are sound",
          1,
          {kHostTime, kDeviceTime, kLaunchOverhead, kTimerAgreement, kEarlyFinishShare},
          {{"wait", {"blocking", "nonblocking"}}, {"command", {"kernel", "write"}}},
          run};
}

}  // namespace clbench
