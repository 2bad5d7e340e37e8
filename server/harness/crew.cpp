#include "server/harness/crew.h"

#include <algorithm>
#include <atomic>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <exception>
#include <future>
#include <thread>
#include <vector>

#include "common/os/memory.h"
#include "server/harness/stopwatch.h"

namespace clbench {
namespace {

// Host memory is saturated well before this.
constexpr unsigned kMostThreads = 16;
// Waking a thread costs about as much as a pass over this many words.
constexpr std::size_t kFewestWordsPerThread = std::size_t{256} << 10;

// A job over some words, as one part for each thread that pays off.
struct Parts {
  Parts(Words all, unsigned most, const Crew::PartJob& each)
      : words(all),
        count(static_cast<unsigned>(
            std::clamp<std::size_t>(all.size() / kFewestWordsPerThread, 1, most))),
        job(each) {}

  void operator()(unsigned part) const {
    const std::size_t first = words.size() * part / count;
    job(words.subspan(first, words.size() * (part + 1) / count - first), first);
  }

  Words words;
  unsigned count;
  const Crew::PartJob& job;
};

}  // namespace

struct Crew::Pool : boost::asio::thread_pool {
  using thread_pool::thread_pool;
};

Crew::Crew()
    : size_(std::clamp(static_cast<unsigned>(os::allowed_cpus().size()), 2U, kMostThreads)),
      pool_(std::make_unique<Pool>(size_ - 1)) {}

Crew::~Crew() = default;

void Crew::run(unsigned count, const std::function<void(unsigned)>& job) {
  std::vector<std::future<void>> results;
  for (unsigned index = count; index-- > 0;) {
    std::packaged_task<void()> task([&job, index] { job(index); });
    results.push_back(task.get_future());
    if (index == 0) {
      task();
    } else {
      boost::asio::post(*pool_, [posted = std::move(task)]() mutable { posted(); });
    }
  }
  for (const std::future<void>& result : results) result.wait();
  for (std::future<void>& result : results) result.get();
}

Seconds Crew::time(unsigned count, const std::function<void(unsigned)>& job) {
  std::atomic<unsigned> awake = 0;
  std::atomic<unsigned> ended = 0;
  std::atomic<bool> started = false;
  Stopwatch watch;
  Seconds taken{0};
  run(count, [&](unsigned index) {
    if (++awake == count) {
      watch = {};
      started = true;
    }
    while (!started) std::this_thread::yield();
    job(index);
    if (++ended == count) taken = watch.elapsed();
  });
  return taken;
}

void Crew::split(Words words, const PartJob& job) {
  const Parts parts(words, size_, job);
  run(parts.count, std::cref(parts));
}

Seconds Crew::time_split(Words words, const PartJob& job) {
  const Parts parts(words, size_, job);
  return time(parts.count, std::cref(parts));
}

}  // namespace clbench
