// How fast does data move between the host and the device, and within the device?
#include <atomic>
#include <cstring>
#include <deque>
#include <thread>

#include "server/benchmarks/benchmarks.h"
#include "server/harness/staging.h"
#include "server/harness/tuning.h"

namespace clbench {
namespace {

using namespace std::chrono_literals;
using namespace metric;

Samples copy_rates(Workspace& workspace, Route route) {
  const Samples times = copy_times(workspace, route);
  for (;;) co_yield rate(route.size, Seconds(times.next().readings.front().value));
}

void measure_sweep(Bench& bench, Workspace& workspace, Direction direction,
                   const std::vector<Bytes>& sizes) {
  const std::string way = direction == Direction::kToDevice ? "To device, " : "To host, ";
  std::array<std::vector<SweepPoint>, kHostMemories.size()> sweeps;
  for (const Bytes size : sizes) {
    std::vector<Trial> pair;
    for (const Memory memory : kHostMemories) {
      const Route route{direction, memory, size};
      const Figure figure{kBandwidth, route.variant(),
                          headline_if(size == sizes.back(), way + Label(memory).value)};
      pair.push_back({{figure}, copy_rates(workspace, route)});
    }
    const auto estimates = bench.interleave(pair);
    for (std::size_t i = 0; i < sweeps.size(); ++i) {
      if (estimates[i]) sweeps[i].push_back({static_cast<double>(size), *estimates[i]});
    }
  }
  for (std::size_t i = 0; i < sweeps.size(); ++i) {
    const Figure figure{kHalfPeakSize, {direction, kHostMemories[i]}};
    if (const std::optional<Estimate> size = half_peak_size(sweeps[i])) {
      bench.report(figure, *size);
    } else {
      bench.report(figure,
                   unsupported(sweeps[i].size() < 2 ? "it takes a sweep of sizes"
                                                    : "the smallest size is already past it"));
    }
  }
}

Samples staged_rates(const Bench& bench, Workspace& workspace, Direction direction, Bytes size) {
  Session& session = workspace.session();
  const Bytes ring_size = std::min(size, bench.by_profile(16 * kMiB, 64 * kMiB, 64 * kMiB));
  CheckedCopy copy(workspace, {direction, Memory::kPageable, size});
  const auto ring = workspace.host(Memory::kPinned, ring_size, Slot::kSecond);
  ring->forget();
  const StagedRoute route{direction, copy.host_words(), ring->words(words_in(ring_size)),
                          copy.device_block(), session.queue()};
  const auto time = [&](const Staging& staging) {
    return staged_copy(session.crew(), route, staging);
  };
  copy.prepare_for_trials();
  const Staging staging =
      tune_staging(size, session.crew().size(), bench.by_profile(1, 1, 5), time);
  const Variant details{kChunkSize(staging.chunk), kThreads(staging.threads),
                        Label(kStores, staging.stores == Stores::kCached ? "cached" : "streaming")};
  const auto checked_time = [&] { return copy.around([&] { return time(staging); }); };
  checked_time();
  for (;;) co_yield Reading(rate(size, checked_time()), details);
}

Samples host_copy_rates(Workspace& workspace, Bytes size) {
  const auto from = workspace.host(Memory::kPageable, size);
  const auto to = workspace.host(Memory::kPinned, size);
  CopyCheck check(workspace, from, to, size);
  const auto time_copy = [&] {
    return workspace.session().crew().time_split(
        to->words(words_in(size)), [&](Words part, std::size_t first) {
          std::memcpy(part.data(), &from->words(words_in(size))[first], part.size_bytes());
        });
  };
  for (;;) co_yield rate(size, check.around(time_copy));
}

// Each direction has a thread and a queue, and keeps copying until both have their figure, so that
// neither is ever timed with the link to itself.
class DuplexSample {
 public:
  explicit DuplexSample(std::uint64_t fewest_copies) : fewest_copies_(fewest_copies) {}

  // Copies a second. The count ends at this direction's first completion after both directions have
  // made their fewest, which stays true to a driver that lets one starve the other.
  double saturate(const CheckedCopy& copy, const cl::CommandQueue& queue) {
    ++arrived_;
    while (arrived_ < 2) std::this_thread::yield();
    try {
      return count_copies(copy, queue);
    } catch (...) {
      timed_ = 2;  // Releases the other direction.
      throw;
    }
  }

 private:
  double count_copies(const CheckedCopy& copy, const cl::CommandQueue& queue) {
    const Stopwatch watch;
    std::deque<cl::Event> pending;
    std::uint64_t ended = 0;
    double figure = 0;
    while (timed_ < 2) {
      pending.push_back(copy.enqueue(queue));
      queue.flush();
      if (pending.size() == kCopiesInFlight) pending.front().wait();
      const std::uint64_t before = ended;
      // A call that blocks can leave both copies ended.
      while (!pending.empty() &&
             (pending.size() == kCopiesInFlight || has_ended(pending.front()))) {
        pending.pop_front();
        ++ended;
      }
      if (before < fewest_copies_ && ended >= fewest_copies_) ++made_fewest_;
      if (ended > before && made_fewest_ == 2 && figure == 0) {
        figure = rate(ended, watch.elapsed());
        ++timed_;
      }
    }
    for (const cl::Event& event : pending) event.wait();
    return figure;
  }

  std::uint64_t fewest_copies_;
  std::atomic<int> arrived_ = 0;
  std::atomic<int> made_fewest_ = 0;
  std::atomic<int> timed_ = 0;
};

Samples duplex_rates(Workspace& workspace, Memory memory, Bytes size) {
  CheckedCopy up(workspace, {Direction::kToDevice, memory, size}, Slot::kFirst);
  CheckedCopy down(workspace, {Direction::kToHost, memory, size}, Slot::kSecond);
  Session& session = workspace.session();
  const std::array queues = {session.queue(0), session.queue(1)};
  const auto both = [&] {
    // Enough copies that the threads' start is a small part of the time.
    DuplexSample sample(std::clamp<std::uint64_t>(32 * kMiB / size, 2, 64));
    std::array<double, 2> rates{};
    session.crew().run(2, [&](unsigned i) {
      rates.at(i) = static_cast<double>(size) * sample.saturate(i == 0 ? up : down, queues.at(i));
    });
    return Sample(rates[0] + rates[1], rates[0], rates[1]);
  };
  // See Route::needs_second_warm_up().
  up.around([&] { return down.around(both); });
  for (;;) co_yield up.around([&] { return down.around(both); });
}

// Copies run back to back, since one alone can be shorter than the round trip that times it.
Samples device_copy_rates(Workspace& workspace, Bytes size) {
  const auto from = workspace.device(size, Slot::kFirst);
  const auto to = workspace.device(size, Slot::kSecond);
  const cl::CommandQueue& queue = workspace.session().queue();
  const auto time_copies = [&](std::uint64_t count) {
    return time_of([&] {
      cl::Event last;
      for (std::uint64_t left = count; left > 0; --left) {
        queue.enqueueCopyBuffer(from->buffer(), to->buffer(), 0, 0, size, nullptr,
                                left == 1 ? &last : nullptr);
      }
      last.wait();
    });
  };
  from->hold_pattern(words_in(size));
  const std::uint64_t count = tune_amount(2ms, 16, time_copies);
  CopyCheck check(workspace, from, to, size);
  for (;;) co_yield rate(count * size, check.around([&] { return time_copies(count); }));
}

// The two directions use one allocation, `shared`.
Samples shared_virtual_rates(Workspace& workspace, Route route,
                             std::shared_ptr<DeviceMemory>& shared) {
  if (!shared) shared = workspace.shared_virtual(route.size);
  CheckedCopy copy(workspace, route.direction, workspace.host(Memory::kPinned, route.size), shared,
                   route.size);
  if (route.needs_second_warm_up()) copy.time(workspace.session().queue());
  for (;;) co_yield rate(route.size, copy.time(workspace.session().queue()));
}

std::vector<double> rates_in_window(const CheckedCopy& copy, const cl::CommandQueue& queue,
                                    StartTime start) {
  constexpr auto kWindow = 250ms;
  const HostClock::time_point begin = start.value_or(HostClock::now());
  std::this_thread::sleep_until(begin);
  if (HostClock::now() > begin + kWindow / 2)
    throw Fault(v1::STATUS_FAILED, "this device missed the start that the others kept");
  std::vector<double> rates;
  while (rates.size() < 3 || HostClock::now() < begin + kWindow) {
    rates.push_back(
        rate(copy.host_words().size_bytes(), time_of([&] { copy.enqueue(queue).wait(); })));
  }
  return rates;
}

}  // namespace

void run_transfer(Bench& bench, Workspace& workspace) {
  using enum Direction;
  // Large copies take most of the time, and past 16 MiB the curve is nearly flat.
  std::vector<Bytes> standard = geometric_steps(4 * kKiB, 16 * kMiB, 4);
  standard.push_back(128 * kMiB);
  const std::vector<Bytes> sizes = bench.sizes(bench.by_profile(
      geometric_steps(4 * kKiB, 16 * kMiB, 8), standard, geometric_steps(4 * kKiB, kGiB, 2)));
  for (const Direction direction : kEachWay) measure_sweep(bench, workspace, direction, sizes);

  const Bytes largest = sizes.back();
  const Figure staged_up{
      kBandwidth, {kToDevice, Memory::kStaged, kSize(largest)}, "To device, staged"};
  const Figure host_copy{kHostCopyBandwidth, {kSize(largest)}};
  bench.interleave({{{staged_up}, staged_rates(bench, workspace, kToDevice, largest)},
                    {{host_copy}, host_copy_rates(workspace, largest)}});
  bench.measure({kBandwidth, {kToHost, Memory::kStaged, kSize(largest)}},
                staged_rates(bench, workspace, kToHost, largest));

  const Bytes middling = bench.size(bench.by_profile(16 * kMiB, 64 * kMiB, 256 * kMiB));
  for (const Memory memory : kHostMemories) {
    if (memory == Memory::kPageable && !bench.full_matrix()) continue;
    bench.measure_all({{kBandwidth,
                        {kBothWays, memory, kSize(middling)},
                        headline_if(memory == Memory::kPinned, "Both ways, pinned")},
                       {kDuplexBandwidth, {kToDevice, memory, kSize(middling)}},
                       {kDuplexBandwidth, {kToHost, memory, kSize(middling)}}},
                      duplex_rates(workspace, memory, middling));
  }

  for (const Bytes size : sizes) {
    bench.measure({kBandwidth,
                   {kWithinDevice, kSize(size)},
                   headline_if(size == largest, "Within the device")},
                  device_copy_rates(workspace, size));
  }

  for (const Direction direction : kEachWay) {
    std::vector<Trial> pair;
    for (const Memory memory : kHostMemories) {
      const Route route{direction, memory, 64};
      const Figure figure{kLatency,
                          {direction, memory},
                          headline_if(route.is_pinned_upload(), "Small-copy latency")};
      pair.push_back({{figure}, copy_times(workspace, route)});
    }
    bench.interleave(pair);
  }

  std::shared_ptr<DeviceMemory> shared;
  for (const Direction direction : kEachWay) {
    const Route route{direction, Memory::kSharedVirtual, middling};
    bench.measure({kBandwidth, route.variant()}, shared_virtual_rates(workspace, route, shared));
  }
}

// Devices behind one switch or root port are each fast alone, and slow together. Their workers are
// separate processes, so they keep in step by the host's clock.
void run_shared_link(Bench& bench, Workspace& workspace, StartTime start) {
  // Leaves time to verify one direction before the next begins.
  constexpr auto kPeriod = 500ms;
  bench.for_each_size([&] {
    for (const Direction direction : kEachWay) {
      const Route route{direction, Memory::kPinned, bench.size(64 * kMiB)};
      const Figure figure{kSharedBandwidth,
                          route.variant().with({start ? Devices::kAll : Devices::kAlone}),
                          headline_if(start && route.is_pinned_upload(), "To all devices at once")};
      bench.attempt(figure, [&] {
        CheckedCopy copy(workspace, route);
        const cl::CommandQueue& queue = workspace.session().queue();
        bench.report(figure, estimate_median(
                                 copy.around([&] { return rates_in_window(copy, queue, start); })));
      });
      if (start) *start += kPeriod;
    }
  });
}

}  // namespace clbench
