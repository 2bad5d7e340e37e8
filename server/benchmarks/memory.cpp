// How fast can a kernel read and write memory, and how long does one load take?
#include <bit>
#include <limits>
#include <numeric>
#include <optional>

#include "embedded/memory.cl.h"
#include "server/benchmarks/benchmarks.h"
#include "server/harness/lead_in.h"
#include "server/harness/spin.h"
#include "server/harness/tuning.h"

namespace clbench {
namespace {

using namespace std::chrono_literals;

using namespace metric;

// These follow kernels/memory.cl.
constexpr Bytes kBytesPerItem = 8 * 4 * sizeof(Word);
constexpr Bytes kTileSize = 256 * 4 * sizeof(Word);
constexpr Bytes kLocalNeeded = 2 * kTileSize;
constexpr std::uint64_t kRoundsPerTile = 16;
constexpr Bytes kLineSize = 32 * sizeof(Word);
constexpr std::uint64_t kLinksPerRound = 16;

// Long enough that a round trip is lost in it.
constexpr Seconds kShortSample = 2.5ms;
// Enough to tell a link's rate from memory's, and these figures are in every default run.
constexpr Seconds kHostSample = 0.5ms;
constexpr Bytes kEndless = std::numeric_limits<Bytes>::max();

cl::Kernel memory_kernel(Session& session, const char* name) {
  std::string options = session.is_cpu() ? "-DCONTIGUOUS" : "";
  if (session.local_memory() < kLocalNeeded) options += " -DNO_LOCAL";
  return session.kernel(kernels::memory_cl, name, options);
}

// Launches a kernel that reads, writes or copies all of a buffer, back to back.
class Sweep {
 public:
  Sweep(Session& session, Access access, Bytes size)
      : session_(session),
        access_(access),
        size_(size),
        kernel_(memory_kernel(session, ("global_" + Label(access).value).c_str())),
        group_(std::gcd(items(), session.group_size(kernel_))) {}

  cl::Kernel& kernel() { return kernel_; }
  std::size_t items() const { return size_ / kBytesPerItem; }

  // Gives the read kernel its arguments, and returns the buffer of its sums.
  std::shared_ptr<DeviceMemory> read_from(Workspace& workspace, const cl::Buffer& buffer) {
    auto sums = workspace.kernel_output(items() * sizeof(Word));
    sums->use_kernels(&workspace.kernels());
    set_arguments(kernel_, buffer, sums->buffer(), Word{0}, kPoison);
    return sums;
  }

  // Behind a lead-in, a sample that has moved `enough` bytes gains nothing by being longer.
  void tune(Seconds sample_time, Bytes enough = kEndless) {
    const std::uint64_t most = std::clamp<std::uint64_t>(enough / moved(), 2, 64);
    count_ = tune_amount(sample_time, most, std::bind_front(&Sweep::time_launches, this, 0));
  }

  double verified_rate(Check& check) {
    const std::uint64_t launches = check.next_is_full() ? 1 : count_;
    const std::uint64_t lead_in = launches > 1 ? 1 : 0;
    // The read stores all of its sums only when they are all checked.
    if (access_ == Access::kRead) kernel_.setArg(2, Word{check.next_is_full() ? 1U : 0U});
    return rate(launches * moved(), check.around([&] { return time_launches(lead_in, launches); }));
  }

 private:
  Bytes moved() const { return access_ == Access::kCopy ? 2 * size_ : size_; }

  Seconds time_launches(std::uint64_t lead_in, std::uint64_t count) {
    return time_behind_lead_in(session_, lead_in, count, [&](std::uint64_t launches) {
      return launch(session_.queue(), kernel_, items(), group_, launches);
    });
  }

  Session& session_;
  Access access_;
  Bytes size_;
  cl::Kernel kernel_;
  std::size_t group_;
  std::uint64_t count_ = 1;
};

Samples global_rates(const Bench& bench, Workspace& workspace, Access access, Bytes size) {
  Sweep sweep(workspace.session(), access, size);
  const auto buffer = workspace.device_for_kernels(size);
  std::shared_ptr<DeviceMemory> output = buffer;
  if (access == Access::kRead) {
    buffer->hold_pattern(words_in(size));
    output = sweep.read_from(workspace, buffer->buffer());
  } else if (access == Access::kCopy) {
    output = workspace.device_for_kernels(size, Slot::kSecond);
    buffer->hold_pattern(words_in(size));
    set_arguments(sweep.kernel(), buffer->buffer(), output->buffer());
  } else {
    set_arguments(sweep.kernel(), output->buffer());
  }
  OutputCheck check(output, 0, access == Access::kRead ? sweep.items() : words_in(size));
  sweep.tune(kShortSample * bench.by_profile(1, 2, 2),
             bench.by_profile(4 * kGiB, 8 * kGiB, kEndless));
  for (;;) co_yield sweep.verified_rate(check);
}

// A buffer that is asked to be in host memory. It is made at its first use.
class HostBuffer {
 public:
  HostBuffer(Session& session, Allocation allocation, Bytes size)
      : session_(session), allocation_(allocation), size_(size) {}

  const cl::Buffer& get() try {
    if (!buffer_) buffer_ = create(size_);
    return *buffer_;
  } catch (const cl::Error&) {
    throw_for_allocation(session_, Label(allocation_).value + " memory", size_,
                         std::bind_front(&HostBuffer::create, this));
  }

 private:
  cl::Buffer create(Bytes size) {
    if (allocation_ == Allocation::kAllocHost)
      return {session_.context(), CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size};
    // Not the workspace's pages: a driver may pin these, which would flatter a later transfer.
    backing_ = allocate_pageable(size);
    return {session_.context(), CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, size,
            backing_.words.data()};
  }

  Session& session_;
  Allocation allocation_;
  Bytes size_;
  // Declared before the buffer that uses it, so that it goes away after.
  HostBlock backing_;
  std::optional<cl::Buffer> buffer_;
};

// Verifies a written buffer by kernels alone: all of it at first, and then its start. A transfer of
// even one word might move a host buffer, and the next sample would pay for bringing it back.
class WrittenCheck final : public Check {
 public:
  WrittenCheck(Workspace& workspace, cl::Buffer buffer, Bytes size)
      : workspace_(workspace), buffer_(std::move(buffer)), size_(size) {}

 private:
  std::size_t count() const { return words_in(next_is_full() ? size_ : kBytesPerItem); }
  void before() override { workspace_.kernels().fill(buffer_, count(), workspace_.fresh_key()); }
  void after() override { workspace_.kernels().check(buffer_, 0, count(), 0); }

  Workspace& workspace_;
  cl::Buffer buffer_;
  Bytes size_;
};

Samples host_read_rates(Workspace& workspace, HostBuffer& host, Bytes size) {
  Sweep sweep(workspace.session(), Access::kRead, size);
  workspace.kernels().fill(host.get(), words_in(size), 0);
  OutputCheck check(sweep.read_from(workspace, host.get()), 0, sweep.items());
  sweep.tune(kHostSample);
  for (;;) co_yield sweep.verified_rate(check);
}

Samples host_write_rates(Workspace& workspace, HostBuffer& host, Bytes size) {
  Sweep sweep(workspace.session(), Access::kWrite, size);
  set_arguments(sweep.kernel(), host.get());
  WrittenCheck check(workspace, host.get(), size);
  sweep.tune(kHostSample);
  for (;;) co_yield sweep.verified_rate(check);
}

void measure_host_buffers(Bench& bench, Workspace& workspace) {
  const Bytes size = bench.size(bench.by_profile(16 * kMiB, 32 * kMiB, 512 * kMiB));
  for (const Allocation allocation : {Allocation::kAllocHost, Allocation::kUseHost}) {
    HostBuffer host(workspace.session(), allocation, size);
    const Variant variant = {Space::kHost, allocation, kSize(size)};
    bench.measure({kMemoryBandwidth, variant.with({Access::kWrite})},
                  host_write_rates(workspace, host, size));
    if (bench.by_profile(bench.full_matrix(), true, true)) {
      bench.measure({kMemoryBandwidth, variant.with({Access::kRead})},
                    host_read_rates(workspace, host, size));
    }
  }
}

Samples local_rates(Bench& bench, Workspace& workspace) {
  Session& session = workspace.session();
  if (session.local_memory() < kLocalNeeded) {
    throw unsupported("it needs " + format_size(kLocalNeeded) +
                      " of local memory, and the device has " +
                      format_size(session.local_memory()));
  }
  cl::Kernel kernel = memory_kernel(session, "local_read");
  if (session.emulates_local_memory()) bench.note("the device keeps local memory in global memory");
  const std::size_t group = session.group_size(kernel, session.is_cpu() ? 32 : 256);
  const cl::CommandQueue& queue = session.queue();
  const Word tile_sum = sum_pattern(words_in(kTileSize));
  std::shared_ptr<DeviceMemory> output;
  const auto time_tiles = [&](std::uint64_t groups, std::uint64_t tiles) {
    const Bytes size = groups * group * sizeof(Word);
    if (!output || output->size() < size) output = workspace.kernel_output(size);
    set_arguments(kernel, output->buffer(), static_cast<Word>(tiles * kRoundsPerTile), Word{1},
                  static_cast<Word>(tiles * tile_sum));
    return time_of([&] { launch(queue, kernel, groups * group, group).wait(); });
  };
  const auto tune_tiles = [&](std::uint64_t groups) {
    // The inner loop's turns count too, where a compiler declines to unroll it.
    return tune_amount(kShortSample, kMostLoopTurns / 300, std::bind_front(time_tiles, groups));
  };

  // Enough groups on each compute unit to hide the latency of local memory.
  const std::uint64_t guess = session.compute_units() * (session.is_cpu() ? 4 : 16);
  std::uint64_t tiles = tune_tiles(guess);
  // Where one tile each already fills a sample, more groups would only make it longer.
  const std::uint64_t most = words_in(largest_device_buffer(session.limits())) / group;
  const std::uint64_t groups = tiles > 1 ? tune_width(guess, most, tiles / 2, time_tiles) : guess;
  if (groups != guess) tiles = tune_tiles(groups);
  OutputCheck check(output, 0, groups * group);
  co_yield kWarmedUp;
  for (;;) {
    co_yield rate(groups * group * tiles * kTileSize,
                  check.around([&] { return time_tiles(groups, tiles); }));
  }
}

// One work-item that follows links through a working set. Each run goes on from where the last one
// ended, so a set larger than a cache is never found in it.
Samples load_times(Workspace& workspace, Bytes size) {
  Session& session = workspace.session();
  const cl::CommandQueue& queue = session.queue();
  const std::size_t lines = std::bit_floor(size / kLineSize);
  const auto chain = workspace.device_for_kernels(size);
  OutputCheck check(workspace.kernel_output(sizeof(Word)), 0, 1);
  cl::Kernel chase = memory_kernel(session, "chase");
  cl::Kernel link = memory_kernel(session, "link_chain");
  set_arguments(link, chain->buffer(), kStep.a, kStep.c);
  chain->forget();
  launch(queue, link, lines, std::gcd(lines, session.group_size(link, 32))).wait();

  std::uint64_t followed = 0;
  const auto position = [&] {
    return static_cast<Word>((steps(followed)(0) & (lines - 1)) * words_in(kLineSize));
  };
  const auto follow = [&](std::uint64_t rounds) {
    const Word start = position();
    followed += rounds * kLinksPerRound;
    set_arguments(chase, chain->buffer(), check.buffer(), start, static_cast<Word>(rounds),
                  position());
    return time_of([&] { launch(queue, chase, 1, 1).wait(); });
  };
  constexpr Seconds kSample = 1.5ms;
  std::uint64_t rounds = tune_amount(kSample, kMostLoopTurns, follow);
  // A launch starts with its nearest cache empty. That weighs more in tuning's short trials.
  if (rounds * kLinksPerRound > lines) {
    const double longer =
        static_cast<double>(rounds) * std::clamp(kSample / follow(rounds), 1.0, 1.5);
    rounds = std::min(static_cast<std::uint64_t>(longer), kMostLoopTurns);
  }
  // One lap brings a set into the cache that can hold it. None holds the largest sets.
  constexpr Bytes kLargestCache = 64 * kMiB;
  while (size <= kLargestCache && followed < lines) follow(rounds);
  co_yield kWarmedUp;
  for (;;) co_yield check.around([&] { return follow(rounds); }) / (rounds * kLinksPerRound);
}

// Well past the caches. A card's own memory is cheap to use, and larger launches hide their ramps.
Bytes streaming_size(const Bench& bench, const Session& session) {
  if (!session.limits().unified) return bench.by_profile(kGiB, 2 * kGiB, 4 * kGiB);
  const Bytes cache = session.device().getInfo<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>();
  return std::clamp(std::bit_ceil(4 * cache), bench.by_profile(128 * kMiB, 256 * kMiB, kGiB),
                    bench.by_profile(256 * kMiB, 512 * kMiB, 2 * kGiB));
}

}  // namespace

void run_memory(Bench& bench, Workspace& workspace) {
  if (workspace.session().limits().unified) workspace.release_host_memory();
  const Bytes size = bench.device_sizes({streaming_size(bench, workspace.session())}).front();
  for (const Access access : {Access::kRead, Access::kWrite, Access::kCopy}) {
    const std::string title =
        headline_if(access != Access::kWrite, "Global " + Label(access).value);
    bench.measure({kMemoryBandwidth, {Space::kGlobal, access, kSize(size)}, title},
                  global_rates(bench, workspace, access, size));
  }
  bench.measure({kMemoryBandwidth, {Space::kLocal, Access::kRead, kSize(kTileSize)}},
                local_rates(bench, workspace));

  const std::vector<Bytes> sets = bench.device_sizes(bench.by_profile<std::vector<Bytes>>(
      {16 * kKiB, kMiB, 128 * kMiB}, {16 * kKiB, 128 * kKiB, kMiB, 8 * kMiB, 256 * kMiB},
      geometric_steps(4 * kKiB, kGiB, 2)));
  for (const Bytes set : sets) {
    bench.measure({kMemoryLatency,
                   {Space::kGlobal, Access::kRead, kSize(set)},
                   headline_if(set == sets.back(), "Global latency")},
                  load_times(workspace, set));
  }
  // Last, so that a script that takes the first `access=read` still gets global memory's.
  measure_host_buffers(bench, workspace);
}

}  // namespace clbench
