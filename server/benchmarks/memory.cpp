// How fast can a kernel read and write the device's own memory, and how long does one load take?
#include <bit>
#include <numeric>

#include "embedded/memory.cl.h"
#include "server/benchmarks/axes.h"
#include "server/benchmarks/catalogue.h"
#include "server/harness/lead_in.h"
#include "server/harness/spin.h"
#include "server/harness/tuning.h"

namespace clbench {
namespace {

using namespace std::chrono_literals;

constexpr Metric kBandwidth{"bandwidth", "B/s", v1::BETTER_HIGHER,
                            "bytes that a kernel reads plus writes a second"};
constexpr Metric kLatency{"latency", "s", v1::BETTER_LOWER,
                          "one load that depends on the last, in a working set of this size"};

// These follow kernels/memory.cl.
constexpr Bytes kBytesPerItem = 8 * 4 * sizeof(Word);
constexpr Bytes kTileSize = 256 * 4 * sizeof(Word);
constexpr std::uint64_t kRoundsPerTile = 16;
constexpr Bytes kLineSize = 32 * sizeof(Word);
constexpr std::uint64_t kLinksPerRound = 16;

// Long enough that a round trip is lost in it.
constexpr Seconds kShortSample = 2.5ms;

cl::Kernel memory_kernel(Session& session, const char* name) {
  return session.kernel(kernels::memory_cl, name, session.is_cpu() ? "-DCONTIGUOUS" : "");
}

// Launches the kernel back to back. Each launch moves `moved` bytes.
Trial streaming(Session& session, const cl::Kernel& kernel, Bytes size, Bytes moved,
                Seconds sample_time, const OutputCheck& output_check,
                const std::function<void(bool in_full)>& before_sample = {}) {
  const std::size_t items = size / kBytesPerItem;
  const std::size_t group = std::gcd(items, session.group_size(kernel));
  const auto time_launches = [=, &session](std::uint64_t lead_in, std::uint64_t count) {
    return time_behind_lead_in(session, lead_in, count, [&](std::uint64_t launches) {
      return launch(session.queue(), kernel, items, group, launches);
    });
  };
  const std::uint64_t count = tune_amount(sample_time, 64, std::bind_front(time_launches, 0));
  return [=, check = output_check]() mutable {
    const std::uint64_t launches = check.next_is_full() ? 1 : count;
    const std::uint64_t lead_in = launches > 1 ? 1 : 0;
    if (before_sample) before_sample(check.next_is_full());
    return std::vector{
        rate(launches * moved, check.around([&] { return time_launches(lead_in, launches); }))};
  };
}

Trial global_read(Workspace& workspace, Bytes size, Seconds sample_time) {
  const auto input = workspace.device_for_kernels(size);
  input->hold_pattern(words_in(size));
  const std::size_t items = size / kBytesPerItem;
  const auto sums = workspace.kernel_output(items * sizeof(Word));
  sums->use_kernels(&workspace.kernels());
  cl::Kernel kernel = memory_kernel(workspace.session(), "global_read");
  set_arguments(kernel, input->buffer(), sums->buffer(), Word{0}, kPoison);
  return streaming(workspace.session(), kernel, size, size, sample_time, {sums, 0, items},
                   [kernel](bool in_full) mutable { kernel.setArg(2, Word{in_full ? 1U : 0U}); });
}

Trial global_write(Workspace& workspace, Bytes size, Seconds sample_time) {
  const auto output = workspace.device_for_kernels(size);
  cl::Kernel kernel = memory_kernel(workspace.session(), "global_write");
  set_arguments(kernel, output->buffer());
  return streaming(workspace.session(), kernel, size, size, sample_time,
                   {output, 0, words_in(size)});
}

Trial global_copy(Workspace& workspace, Bytes size, Seconds sample_time) {
  const auto input = workspace.device_for_kernels(size, Slot::kFirst);
  const auto output = workspace.device_for_kernels(size, Slot::kSecond);
  input->hold_pattern(words_in(size));
  cl::Kernel kernel = memory_kernel(workspace.session(), "global_copy");
  set_arguments(kernel, input->buffer(), output->buffer());
  return streaming(workspace.session(), kernel, size, 2 * size, sample_time,
                   {output, 0, words_in(size)});
}

Trial local_read(Workspace& workspace) {
  Session& session = workspace.session();
  cl::Kernel kernel = memory_kernel(session, "local_read");
  // Enough groups on each compute unit to hide the latency of local memory.
  const std::size_t group = session.group_size(kernel, session.is_cpu() ? 32 : 256);
  const std::size_t items = group * session.compute_units() * (session.is_cpu() ? 4 : 16);
  OutputCheck check(workspace.kernel_output(items * sizeof(Word)), 0, items);
  const auto time_tiles = [=, queue = session.queue(), out = check.buffer(),
                           tile_sum =
                               sum_pattern(words_in(kTileSize))](std::uint64_t tiles) mutable {
    set_arguments(kernel, out, static_cast<Word>(tiles * kRoundsPerTile), Word{1},
                  static_cast<Word>(tiles * tile_sum));
    return time_of([&] { launch(queue, kernel, items, group).wait(); });
  };
  // The inner loop's turns count too, where a compiler declines to unroll it.
  const std::uint64_t tiles = tune_amount(kShortSample, kMostLoopTurns / 300, time_tiles);
  return [=, time = time_tiles]() mutable {
    return std::vector{rate(items * tiles * kTileSize, check.around([&] { return time(tiles); }))};
  };
}

// One work-item that follows links through a working set. Each run goes on from where the last one
// ended, so a set larger than a cache is never found in it.
class Chase {
 public:
  Chase(Workspace& workspace, Bytes size)
      : lines_(std::bit_floor(size / kLineSize)),
        chain_(workspace.device_for_kernels(size)),
        check_(workspace.kernel_output(sizeof(Word)), 0, 1),
        kernel_(memory_kernel(workspace.session(), "chase")),
        queue_(workspace.session().queue()) {
    cl::Kernel link = memory_kernel(workspace.session(), "link_chain");
    set_arguments(link, chain_->buffer(), kStep.a, kStep.c);
    chain_->forget();
    launch(queue_, link, lines_, std::gcd(lines_, workspace.session().group_size(link, 32))).wait();
    rounds_ =
        tune_amount(1.5ms, kMostLoopTurns, [&](std::uint64_t rounds) { return follow(rounds); });
    // One lap brings a set into the cache that can hold it. None holds the largest sets.
    constexpr Bytes kLargestCache = 64 * kMiB;
    while (size <= kLargestCache && followed_ < lines_) follow(rounds_);
  }

  double seconds_per_load() {
    return check_.around([&] { return follow(rounds_); }).count() /
           static_cast<double>(rounds_ * kLinksPerRound);
  }

 private:
  Word position() const {
    return static_cast<Word>((steps(followed_)(0) & (lines_ - 1)) * words_in(kLineSize));
  }

  Seconds follow(std::uint64_t rounds) {
    const Word start = position();
    followed_ += rounds * kLinksPerRound;
    set_arguments(kernel_, chain_->buffer(), check_.buffer(), start, static_cast<Word>(rounds),
                  position());
    return time_of([&] { launch(queue_, kernel_, 1, 1).wait(); });
  }

  std::size_t lines_;
  std::shared_ptr<DeviceMemory> chain_;
  OutputCheck check_;
  cl::Kernel kernel_;
  cl::CommandQueue queue_;
  std::uint64_t rounds_ = 1;
  std::uint64_t followed_ = 0;
};

// Well past the caches. A card's own memory is cheap to use, and larger launches hide their ramps.
Bytes streaming_size(const Bench& bench, const Session& session) {
  if (!session.limits().unified) return bench.by_profile(kGiB, 2 * kGiB, 4 * kGiB);
  const Bytes cache = session.device().getInfo<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>();
  return std::clamp(std::bit_ceil(4 * cache), bench.by_profile(128 * kMiB, 256 * kMiB, kGiB),
                    bench.by_profile(256 * kMiB, 512 * kMiB, 2 * kGiB));
}

void run(Bench& bench, Workspace& workspace) {
  if (workspace.session().limits().unified) workspace.release_host_memory();
  const Bytes size = bench.device_sizes({streaming_size(bench, workspace.session())}).front();
  const Seconds sample_time = kShortSample * bench.by_profile(1, 2, 2);
  const auto global = [](Bytes bytes, const char* access) {
    return sized(bytes, {{"space", "global"}, {"access", access}});
  };
  bench.measure({{{kBandwidth, global(size, "read"), "Global read"}},
                 [&] { return global_read(workspace, size, sample_time); }});
  bench.measure({{{kBandwidth, global(size, "write")}},
                 [&] { return global_write(workspace, size, sample_time); }});
  bench.measure({{{kBandwidth, global(size, "copy"), "Global copy"}},
                 [&] { return global_copy(workspace, size, sample_time); }});
  bench.measure({{{kBandwidth, sized(kTileSize, {{"space", "local"}, {"access", "read"}})}},
                 [&] { return local_read(workspace); }});

  const std::vector<Bytes> sets = bench.device_sizes(bench.by_profile<std::vector<Bytes>>(
      {16 * kKiB, kMiB, 128 * kMiB}, {16 * kKiB, 128 * kKiB, kMiB, 8 * kMiB, 256 * kMiB},
      geometric_steps(4 * kKiB, kGiB, 2)));
  for (const Bytes set : sets) {
    bench.measure(
        {{{kLatency, global(set, "read"), headline_if(set == sets.back(), "Global latency")}},
         [&]() -> Trial {
           return [chase = Chase(workspace, set)]() mutable {
             return std::vector{chase.seconds_per_load()};
           };
         }});
  }
}

}  // namespace

Benchmark memory_benchmark() {
  return {"memory",
          "Bandwidth and latency of the device's global and local memory",
          1,
          {kBandwidth, kLatency},
          {{"space", {"global", "local"}}, {"access", {"read", "write", "copy"}}, {"size", {}}},
          run};
}

}  // namespace clbench
