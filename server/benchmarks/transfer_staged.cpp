// A driver moves pageable data through a pinned buffer of its own, on one thread. Doing the same on
// several, each with two chunks so that it copies one while the other is in flight, is the remedy.
#include <atomic>
#include <cstring>
#include <mutex>
#include <thread>

#include "server/benchmarks/transfer.h"

namespace clbench {
namespace {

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

class StagedCopy {
 public:
  StagedCopy(Workspace& workspace, Direction direction, Bytes size, Bytes ring_size)
      : workspace_(workspace),
        direction_(direction),
        copy_(workspace, direction, HostKind::kPageable, size),
        ring_(workspace.host(HostKind::kPinned, ring_size, Slot::kSecond)) {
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

Variant staged(Bench& bench, Workspace& workspace, Direction direction, Bytes size) {
  auto chosen = std::make_shared<Staging>();
  const auto prepare = [=, &bench, &workspace]() -> Trial {
    const Bytes ring_size = std::min(2 * size, bench.by_profile(16 * kMiB, 64 * kMiB, 128 * kMiB));
    auto copy = std::make_shared<StagedCopy>(workspace, direction, size, ring_size);
    *chosen =
        tune(*copy, size, ring_size, workspace.session().crew().size(), bench.by_profile(1, 1, 5));
    // A fresh one, so that the staging that was chosen is the one verified in full.
    copy = std::make_shared<StagedCopy>(workspace, direction, size, ring_size);
    return [=] { return std::vector{rate(size, copy->time(*chosen))}; };
  };
  return {{{kTransferBandwidth, sized(size, {{"direction", name(direction)}, {"memory", "staged"}}),
            headline_if(direction == Direction::kToDevice, "To device, staged")}},
          prepare,
          [chosen](v1::Measurement& measurement) {
            (*measurement.mutable_details())["chunk_size"] = std::to_string(chosen->chunk);
            (*measurement.mutable_details())["threads"] = std::to_string(chosen->threads);
          }};
}

Variant host_copy(Workspace& workspace, Bytes size) {
  Crew& crew = workspace.session().crew();
  const auto prepare = [&workspace, &crew, size]() -> Trial {
    const auto from = workspace.host(HostKind::kPageable, size);
    const auto to = workspace.host(HostKind::kPinned, size);
    const auto copy_part = [from, size](Words part, std::size_t first) {
      std::memcpy(part.data(), &from->words(words_in(size))[first], part.size_bytes());
    };
    return [=, &crew, check = CopyCheck(workspace, from, to, size)]() mutable {
      const auto copy_all = [&] { crew.split(to->words(words_in(size)), copy_part); };
      return std::vector{rate(size, check.around([&] { return time_of(copy_all); }))};
    };
  };
  return {{{kHostCopyBandwidth, sized(size)}}, prepare};
}

}  // namespace

void measure_staged(Bench& bench, Workspace& workspace, Bytes size) {
  bench.measure({staged(bench, workspace, Direction::kToDevice, size), host_copy(workspace, size)});
  bench.measure(staged(bench, workspace, Direction::kToHost, size));
}

}  // namespace clbench
