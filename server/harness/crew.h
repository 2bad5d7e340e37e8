#pragma once

#include <functional>
#include <memory>

#include "common/text/units.h"
#include "server/harness/pattern.h"

namespace clbench {

// Threads that sleep between jobs: for filling and checking quickly, and for threaded copies.
class Crew {
 public:
  Crew();
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew();

  // The CPUs that this process may use, within reason, and never under two.
  unsigned size() const { return size_; }

  // Runs job(0) to job(count - 1) all at once, and rethrows the first failure once all have ended.
  void run(unsigned count, const std::function<void(unsigned)>& job);

  // The same, timed from when all of the threads are awake until the last job ends.
  Seconds time(unsigned count, const std::function<void(unsigned)>& job);

  using PartJob = std::function<void(Words part, std::size_t first)>;
  // Splits `words` among as many threads as pay off.
  void split(Words words, const PartJob& job);
  // The same, timed as by time().
  Seconds time_split(Words words, const PartJob& job);

 private:
  struct Pool;
  unsigned size_;
  std::unique_ptr<Pool> pool_;
};

}  // namespace clbench
