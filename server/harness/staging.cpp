#include "server/harness/staging.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <atomic>
#include <cstring>
#include <deque>
#include <mutex>
#include <set>
#include <thread>

#include "server/harness/pattern_memory.h"

namespace clbench {
namespace {

void copy_words(Words to, Words from, [[maybe_unused]] Stores stores) {
#ifdef __SSE2__
  constexpr std::size_t kLanes = sizeof(__m128i) / sizeof(Word);
  // A driver need not align the memory that it maps.
  const bool aligned = reinterpret_cast<std::uintptr_t>(to.data()) % sizeof(__m128i) == 0;
  if (stores == Stores::kStreaming && aligned) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < from.size(); i += kLanes) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(to.data() + i),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from.data() + i)));
    }
    _mm_sfence();
    return;
  }
#endif
  std::memcpy(to.data(), from.data(), from.size_bytes());
}

// A turn mostly comes sooner than a sleeping thread wakes, but not where a driver's calls block.
std::unique_lock<std::mutex> lock_eagerly(std::mutex& mutex) {
  constexpr int kTriesBeforeSleep = 256;
  for (int i = 0; i < kTriesBeforeSleep; ++i) {
    if (mutex.try_lock()) return {mutex, std::adopt_lock};
    std::this_thread::yield();
  }
  return std::unique_lock(mutex);
}

// One copy. Chunks are numbered from 0, and each has the slot in the ring of the one `slots_`
// before it. Going up, a chunk is copied and then sent. Coming down, it is sent and then copied.
class Relay {
 public:
  Relay(const StagedRoute& route, const Staging& staging)
      : route_(route),
        stores_(staging.stores),
        up_(route.direction == Direction::kToDevice),
        chunk_(words_in(staging.chunk)),
        count_((route.pageable.size() + chunk_ - 1) / chunk_),
        slots_(route.ring.size() / chunk_),
        is_copied_(count_) {}

  // All threads do this. The one that `stays` also sees the last chunks to the device.
  void work(bool stays) try {
    for (std::size_t i = 0; (i = claimed_++) < count_;) {
      if (!await(up_ ? std::max(i + 1, slots_) - slots_ : i + 1)) return;
      const Words pageable = pageable_part(i, i + 1);
      const Words pinned = pinned_part(i, i + 1);
      copy_words(up_ ? pinned : pageable, up_ ? pageable : pinned, stores_);
      is_copied_[i] = true;
      if (const std::unique_lock turn(calling_, std::try_to_lock); turn) tend();
    }
    if (stays) await(count_);
  } catch (...) {
    failed_ = true;
    throw;
  }

 private:
  struct Batch {
    cl::Event moved;
    std::size_t end;
  };

  Words pageable_part(std::size_t first, std::size_t end) const {
    return route_.pageable.first(std::min(end * chunk_, route_.pageable.size()))
        .subspan(first * chunk_);
  }
  Words pinned_part(std::size_t first, std::size_t end) const {
    return route_.ring.subspan(first % slots_ * chunk_, pageable_part(first, end).size());
  }

  // Until so many chunks have crossed the link. False if another thread has failed.
  bool await(std::size_t chunks) {
    while (arrived_ < chunks && !failed_) {
      std::unique_lock turn = lock_eagerly(calling_);
      tend();
      if (arrived_ >= chunks) break;
      const std::optional<Batch> oldest =
          in_flight_.empty() ? std::nullopt : std::optional(in_flight_.front());
      turn.unlock();
      oldest ? void(oldest->moved.wait()) : std::this_thread::yield();
    }
    return !failed_;
  }

  // Where the next call's chunks end.
  std::size_t batch_end() const {
    // A short first read lets the threads start, and a short last one leaves them little to do.
    const std::size_t tapered = up_ ? count_ : std::min(sent_, count_ - sent_) / 2;
    const std::size_t most = std::max<std::size_t>(1, std::min(slots_ / 4, tapered));
    const std::size_t end_of_ring = (sent_ / slots_ + 1) * slots_;
    return std::min({up_ ? copied_ : copied_ + slots_, sent_ + most, end_of_ring, count_});
  }

  // Keeps the link busy. Needs `calling_`.
  void tend() {
    while (copied_ < count_ && is_copied_[copied_]) ++copied_;
    for (; !in_flight_.empty() && has_ended(in_flight_.front().moved); in_flight_.pop_front())
      arrived_ = in_flight_.front().end;
    for (std::size_t end = 0; in_flight_.size() < kCopiesInFlight && (end = batch_end()) > sent_;) {
      const Words pinned = pinned_part(sent_, end);
      in_flight_.push_back({up_ ? route_.device.write(route_.queue, sent_ * chunk_, pinned)
                                : route_.device.read(route_.queue, sent_ * chunk_, pinned),
                            end});
      route_.queue.flush();
      sent_ = end;
    }
  }

  const StagedRoute& route_;
  const Stores stores_;
  const bool up_;
  // In words.
  const std::size_t chunk_;
  const std::size_t count_;
  const std::size_t slots_;
  std::vector<std::atomic<bool>> is_copied_;
  std::atomic<bool> failed_ = false;

  // Each counts chunks from the first, without a gap.
  std::atomic<std::size_t> claimed_ = 0;
  std::atomic<std::size_t> arrived_ = 0;
  std::size_t copied_ = 0;
  std::size_t sent_ = 0;

  std::deque<Batch> in_flight_;
  // One thread at a time. When two meet in a queue, NVIDIA's driver wakes a thread that can spin
  // for seconds, and adds 3 microseconds to every enqueue of the benchmarks that follow.
  std::mutex calling_;
};

}  // namespace

Staging tune_staging(Bytes size, unsigned most_threads, int tries,
                     const std::function<Seconds(const Staging&)>& time) {
  const Bytes chunk = std::min(size, 256 * kKiB);
  const auto threads = [&](unsigned quarters) {
    return static_cast<unsigned>(std::clamp<Bytes>(most_threads * quarters / 4, 1, size / chunk));
  };
  Staging best{threads(3), chunk};
  Seconds best_time = Seconds::max();
  std::optional<Stores> warm;
  const auto consider = [&](const Staging& staging) {
    // The first copy with other stores pays for what the last one left in the caches.
    if (std::exchange(warm, staging.stores) != staging.stores) time(staging);
    for (int i = 0; i < tries; ++i) {
      if (const Seconds taken = time(staging); taken < best_time)
        std::tie(best_time, best) = std::tie(taken, staging);
    }
  };
  consider({threads(3), chunk});
#ifdef __SSE2__
  consider({threads(3), chunk, Stores::kStreaming});
#endif
  for (const unsigned count : std::set{threads(2), threads(4)}) {
    if (count != threads(3)) consider({count, chunk, best.stores});
  }
  if (best.threads == threads(2) && threads(1) < threads(2))
    consider({threads(1), chunk, best.stores});
  return best;
}

Seconds staged_copy(Crew& crew, const StagedRoute& route, const Staging& staging) {
  Relay relay(route, staging);
  return crew.time(staging.threads, [&](unsigned thread) { relay.work(thread == 0); });
}

}  // namespace clbench
