// How fast does data move between the host and the device, and within the device?
#include <atomic>
#include <cstring>
#include <deque>
#include <mutex>
#include <thread>

#include "server/benchmarks/benchmarks.h"
#include "server/harness/tuning.h"

namespace clbench {
namespace {

using namespace std::chrono_literals;
using namespace metric;

Samples copy_rates(Workspace& workspace, Route route) {
  CheckedCopy copy(workspace, route);
  for (;;) co_yield rate(route.size, copy.time(workspace.session().queue()));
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

struct Staging {
  unsigned threads;
  Bytes chunk;
  Bytes ring() const { return 2 * chunk * threads; }
};

// A turn mostly comes sooner than a sleeping thread wakes, but not where a driver's calls block.
std::unique_lock<std::mutex> lock_eagerly(std::mutex& mutex) {
  constexpr int kTriesBeforeSleep = 256;
  for (int i = 0; i < kTriesBeforeSleep; ++i) {
    if (mutex.try_lock()) return {mutex, std::adopt_lock};
    std::this_thread::yield();
  }
  return std::unique_lock(mutex);
}

// A driver moves pageable data through a pinned buffer of its own, on one thread. Doing the same on
// several, each with two chunks so that it copies one while the other is in flight, is the remedy.
class StagedCopy {
 public:
  StagedCopy(Workspace& workspace, Direction direction, Bytes size, Bytes ring_size)
      : workspace_(workspace),
        direction_(direction),
        copy_(workspace, {direction, Memory::kPageable, size}),
        ring_(workspace.host(Memory::kPinned, ring_size, Slot::kSecond)) {
    ring_->forget();
  }

  Seconds time(const Staging& staging) {
    return copy_.around([&] {
      const Words ring = ring_->words(words_in(staging.ring()));
      const std::size_t chunk = words_in(staging.chunk);
      std::atomic<std::size_t> next = 0;
      const cl::CommandQueue& queue = workspace_.session().queue();
      return time_of([&] {
        workspace_.session().crew().run(staging.threads, [&](unsigned thread) {
          pump(queue, ring.subspan(2 * chunk * thread, 2 * chunk), next);
        });
      });
    });
  }

 private:
  // A pinned chunk, with the pageable words that it stands for.
  struct Stage {
    Words pinned;
    Words pageable;
    cl::Event moved;
  };

  void pump(const cl::CommandQueue& queue, Words own, std::atomic<std::size_t>& next) {
    const std::size_t chunk = own.size() / 2;
    const Words all = copy_.host_words();
    std::array<Stage, 2> stages{};
    for (std::size_t turn = 0, at = 0; (at = next.fetch_add(chunk)) < all.size(); ++turn) {
      Stage& stage = stages.at(turn % 2);
      finish(stage);
      stage.pageable = all.subspan(at, std::min(chunk, all.size() - at));
      stage.pinned = own.subspan(turn % 2 * chunk, stage.pageable.size());
      if (direction_ == Direction::kToDevice) {
        std::memcpy(stage.pinned.data(), stage.pageable.data(), stage.pinned.size_bytes());
      }
      stage.moved = submit(queue, at, stage.pinned);
    }
    for (const Stage& stage : stages) finish(stage);
  }

  // One thread at a time. When two meet in a queue, NVIDIA's driver wakes a thread that can spin
  // for seconds, and adds 3 microseconds to every enqueue of the benchmarks that follow.
  cl::Event submit(const cl::CommandQueue& queue, std::size_t at, Words pinned) {
    const std::unique_lock turn = lock_eagerly(submitting_);
    const DeviceBlock& block = copy_.device_block();
    cl::Event moved = direction_ == Direction::kToDevice ? block.write(queue, at, pinned)
                                                         : block.read(queue, at, pinned);
    queue.flush();
    return moved;
  }

  void finish(const Stage& stage) const {
    if (stage.pinned.empty()) return;
    stage.moved.wait();
    if (direction_ == Direction::kToHost) {
      std::memcpy(stage.pageable.data(), stage.pinned.data(), stage.pinned.size_bytes());
    }
  }

  Workspace& workspace_;
  Direction direction_;
  CheckedCopy copy_;
  std::shared_ptr<HostMemory> ring_;
  std::mutex submitting_;
};

// Tries each thread count at a middling chunk size, then each chunk size with the best count.
Staging tune(StagedCopy& copy, Bytes size, Bytes ring_size, unsigned most_threads, int tries) {
  Staging best{1, std::min({kMiB, size, ring_size / 2})};
  Seconds best_time = Seconds::max();
  const auto consider = [&](const Staging& staging) {
    if (staging.ring() > ring_size || staging.chunk * staging.threads > size) return;
    for (int i = 0; i < tries; ++i) {
      if (const Seconds time = copy.time(staging); time < best_time) {
        best_time = time;
        best = staging;
      }
    }
  };
  for (unsigned threads = most_threads; threads >= std::max(1U, most_threads / 4); threads /= 2) {
    consider({threads, best.chunk});
  }
  for (const Bytes chunk : {kMiB / 2, 2 * kMiB, 4 * kMiB}) consider({best.threads, chunk});
  return best;
}

Samples staged_rates(const Bench& bench, Workspace& workspace, Direction direction, Bytes size) {
  const Bytes ring_size = std::min(2 * size, bench.by_profile(16 * kMiB, 64 * kMiB, 128 * kMiB));
  StagedCopy trial(workspace, direction, size, ring_size);
  const Staging staging =
      tune(trial, size, ring_size, workspace.session().crew().size(), bench.by_profile(1, 1, 5));
  const Variant details{kChunkSize(staging.chunk), kThreads(staging.threads)};
  // A fresh one, so that the staging that was chosen is the one verified in full.
  StagedCopy copy(workspace, direction, size, ring_size);
  for (;;) co_yield Reading(rate(size, copy.time(staging)), details);
}

Samples host_copy_rates(Workspace& workspace, Bytes size) {
  const auto from = workspace.host(Memory::kPageable, size);
  const auto to = workspace.host(Memory::kPinned, size);
  CopyCheck check(workspace, from, to, size);
  const auto copy = [&] {
    workspace.session().crew().split(to->words(words_in(size)), [&](Words part, std::size_t first) {
      std::memcpy(part.data(), &from->words(words_in(size))[first], part.size_bytes());
    });
  };
  for (;;) co_yield rate(size, check.around([&] { return time_of(copy); }));
}

// With a second copy queued, the engine does not idle while the host notices the first one's end.
constexpr std::size_t kInFlight = 2;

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
      if (pending.size() == kInFlight) pending.front().wait();
      const std::uint64_t before = ended;
      // A call that blocks can leave both copies ended.
      while (!pending.empty() && (pending.size() == kInFlight || has_ended(pending.front()))) {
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
