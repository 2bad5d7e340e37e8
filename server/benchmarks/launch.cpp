// What does it cost to start a kernel, and how fast can the device start work-items?
#include <bit>
#include <numeric>

#include "embedded/launch.cl.h"
#include "server/benchmarks/benchmarks.h"
#include "server/harness/event_timer.h"
#include "server/harness/quiet.h"
#include "server/harness/tuning.h"

namespace clbench {
namespace {

using namespace std::chrono_literals;

using namespace metric;
constexpr std::size_t kSmallGroup = 32;

cl::Kernel empty_kernel(Session& session) {
  return session.kernel_without_data(kernels::launch_cl, "empty");
}

bool finish_waits(const cl::CommandQueue& queue, const cl::Kernel& kernel) {
  constexpr int kTries = 16;
  for (int i = 0; i < kTries; ++i) {
    const cl::Event event = launch(queue, kernel, 1, 1);
    queue.finish();
    const bool ended = has_ended(event);
    event.wait();
    if (!ended) return false;
  }
  return true;
}

// An event adds to so short a time, so one is used only where clFinish cannot be believed.
Samples round_trip(const Bench& bench, Session& session) {
  const cl::Kernel kernel = empty_kernel(session);
  const cl::CommandQueue queue = session.queue();
  const bool trust_finish = finish_waits(queue, kernel);
  // A driver's thread that still spins after earlier work can add a quarter to every launch.
  wait_for_quiet(bench.by_profile<Seconds>(30ms, 300ms, 2s));
  const auto sample = [&] {
    cl::Event event;
    const Stopwatch watch;
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, 1, 1, nullptr,
                               trust_finish ? nullptr : &event);
    const Seconds in_call = watch.elapsed();
    trust_finish ? queue.finish() : event.wait();
    const Seconds in_all = watch.elapsed();
    return Sample(in_all, in_call);
  };
  // In a virtual machine, a thread takes tens of milliseconds of work to reach its speed.
  const auto warm_up = bench.by_profile<Seconds>(0ms, 24ms, 100ms);
  for (const Stopwatch watch; watch.elapsed() < warm_up;) sample();
  for (;;) co_yield sample();
}

Samples dispatch(Session& session, const TimerCheck& timer) {
  timer.require_trust();
  const cl::Kernel kernel = empty_kernel(session);
  const cl::CommandQueue& queue = session.profiling_queue();
  EventTimes waits(CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_START);
  for (;;) co_yield waits.of(time_command([&] { return launch(queue, kernel, 1, 1); }));
}

Samples sustained(Session& session) {
  const cl::Kernel kernel = empty_kernel(session);
  const cl::CommandQueue& queue = session.queue();
  const auto time_launches = [&](std::uint64_t count) {
    return time_of([&] { launch(queue, kernel, 1, 1, count).wait(); });
  };
  const std::uint64_t count = tune_amount(2ms, 4096, time_launches);
  co_yield kWarmedUp;
  for (;;) co_yield rate(count, time_launches(count));
}

void require_group(const Session& session, const cl::Kernel& kernel, std::size_t group) {
  if (const std::size_t most = session.largest_group(kernel); group == 0 || group > most) {
    throw unsupported("work-groups hold 1 to " + std::to_string(most) + " items here");
  }
}

Samples empty_items(Session& session, std::size_t group) {
  const cl::Kernel kernel = empty_kernel(session);
  require_group(session, kernel, group);
  const cl::CommandQueue& queue = session.queue();
  const auto time_groups = [&](std::uint64_t groups) {
    return time_of([&] { launch(queue, kernel, groups * group, group).wait(); });
  };
  // Stays within what a 32-bit device can count.
  const std::uint64_t groups = tune_amount(2ms, (std::uint64_t{1} << 30) / group, time_groups);
  co_yield kWarmedUp;
  for (;;) {
    const double items = rate(groups * group, time_groups(groups));
    co_yield Sample(items, kBytesPerCopiedItem * items);
  }
}

// The offset copies of one group size share a length, so that their figures compare.
struct CopyLength {
  std::uint64_t groups = 0;
  std::uint64_t launches = 0;
};

Samples offset_copy_rates(Workspace& workspace, Bytes size, std::size_t group, std::size_t offset,
                          CopyLength& length) {
  Session& session = workspace.session();
  const auto input = workspace.device_for_kernels(size, Slot::kFirst);
  const auto output = workspace.device_for_kernels(size, Slot::kSecond);
  cl::Kernel kernel = session.kernel(kernels::launch_cl, "offset_copy");
  const std::size_t words = words_in(size);
  require_group(session, kernel, group);
  if (words < 2 * group) throw unsupported("the size is too small for this work-group");
  const cl::CommandQueue& queue = session.queue();
  const auto time = [&](std::uint64_t groups, std::uint64_t count) {
    return time_of([&] { launch(queue, kernel, groups * group, group, count).wait(); });
  };
  input->hold_pattern(words);
  set_arguments(kernel, input->buffer(), output->buffer(), Word{0});
  if (length.launches == 0) {
    // A slow device copies only the front of the buffer, which is still far past its caches.
    length.groups = tune_amount(16ms, words / group, [&](auto groups) { return time(groups, 1); });
    if (length.groups < words / group) length.groups = std::bit_floor(length.groups);
    length.launches = tune_amount(1ms, 16, [&](auto count) { return time(length.groups, count); });
  }

  if (offset + group > words) throw unsupported("the offset lies outside the buffer");
  const std::uint64_t groups = std::min(length.groups, (words - offset) / group);
  kernel.setArg(2, static_cast<Word>(offset));
  OutputCheck check(output, offset, offset + groups * group);
  co_yield kWarmedUp;
  for (;;) {
    const Seconds taken = check.around([&] { return time(groups, length.launches); });
    co_yield kBytesPerCopiedItem* rate(groups * group * length.launches, taken);
  }
}

void measure_group(Bench& bench, Workspace& workspace, std::size_t group,
                   const std::vector<std::size_t>& offsets) {
  const bool shown = group == kSmallGroup;
  bench.measure_all(
      {{kWorkItemRate, {kLocalSize(group)}, headline_if(shown, "Items, groups of 32")},
       {kOffsetCopyCeiling, {kLocalSize(group)}}},
      empty_items(workspace.session(), group));

  const Bytes size = bench.device_sizes({128 * kMiB}).front();
  CopyLength length;
  for (const std::size_t offset : bench.axis(kOffset, offsets)) {
    bench.measure({kOffsetCopy,
                   {kLocalSize(group), kOffset(offset)},
                   headline_if(shown && offset == 0, "Copy, groups of 32")},
                  offset_copy_rates(workspace, size, group, offset, length));
  }
}

}  // namespace

void run_launch(Bench& bench, Workspace& workspace) {
  Session& session = workspace.session();
  bench.measure_all({{kRoundTrip, {}, "Launch round trip"}, {kEnqueueTime}},
                    round_trip(bench, session));
  bench.measure({kLaunchRate, {}, "Launches a second"}, sustained(session));

  TimerCheck timer(bench);
  timer.check_kernel(workspace);
  bench.measure({kDispatchTime, {}, "", v1::CLOCK_DEVICE}, dispatch(session, timer));

  using List = std::vector<std::size_t>;
  List every_offset(kSmallGroup + 1);
  std::iota(every_offset.begin(), every_offset.end(), 0);
  const List some_offsets = bench.by_profile<List>({0, 1}, {0, 1, 4, 16, 32}, every_offset);
  const std::size_t large = std::min<std::size_t>(
      256, std::bit_floor(session.device().getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>()));
  List groups = bench.by_profile<List>({kSmallGroup, large}, {kSmallGroup, 64, 128, 256},
                                       {8, 16, kSmallGroup, 64, 128, 256, 512, 1024});
  groups.erase(std::unique(groups.begin(), groups.end()), groups.end());
  for (const std::size_t group : bench.axis(kLocalSize, groups)) {
    const bool in_depth = group == kSmallGroup || group == large || bench.full_matrix();
    measure_group(bench, workspace, group, in_depth ? some_offsets : List{0});
  }
}

}  // namespace clbench
