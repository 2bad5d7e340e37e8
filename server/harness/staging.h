// A driver moves pageable data through a pinned buffer of its own, on one thread. Doing the same on
// several is the remedy.
#pragma once

#include "server/harness/allocations.h"
#include "server/harness/crew.h"

namespace clbench {

// Streaming stores pass the caches by. Which is faster depends on the host: some feed a link more
// slowly from their caches.
enum class Stores { kCached, kStreaming };

struct Staging {
  unsigned threads;
  // What a thread copies at a time, in whole pages.
  Bytes chunk;
  Stores stores = Stores::kCached;
};

// Tries each kind of store with most of the threads, then fewer and more threads with the better.
// Threads that run far ahead of the link only take memory bandwidth from it.
Staging tune_staging(Bytes size, unsigned most_threads, int tries,
                     const std::function<Seconds(const Staging&)>& time);

struct StagedRoute {
  Direction direction;
  Words pageable;
  // Pinned, and at least a chunk long. Its content is lost.
  Words ring;
  const DeviceBlock& device;
  const cl::CommandQueue& queue;
};

// Threads copy chunks between the pageable memory and the ring. The driver gets many chunks in one
// call, since a link idles for microseconds between two calls' copies. Returns the time until all
// has arrived, which leaves out waking the threads.
Seconds staged_copy(Crew& crew, const StagedRoute& route, const Staging& staging);

}  // namespace clbench
