#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

namespace clbench::http {

// Keeps a value that is slow to make, and makes one at a time however many threads ask. A caller
// waits for an up-to-date value for as long as `patience`, and then takes the one before if that is
// younger than `shelf_life`. So a large history that changes all night still answers in time.
template <typename Value>
class Cache {
 public:
  using Clock = std::chrono::steady_clock;
  using Pointer = std::shared_ptr<const Value>;

  Cache(std::function<Value()> make, Clock::duration patience, Clock::duration shelf_life)
      : make_(std::move(make)), patience_(patience), shelf_life_(shelf_life) {}

  // `key` stands for all that the value is made from. Throws what `make` threw, and keeps no
  // value from before a failure.
  Pointer get(const std::function<std::string()>& key) {
    const auto deadline = Clock::now() + patience_;
    std::unique_lock lock(mutex_);
    const std::string wanted = key();
    // Whatever is started from now on is at least as new as `wanted`.
    const std::size_t first_fresh = started_ + 1;
    while (!value_ || (origin_.key != wanted && finished_ < first_fresh)) {
      if (started_ == finished_) start(key());
      const std::shared_future<Pointer> pending = pending_;
      const std::size_t number = started_;
      Pointer stale = Clock::now() - origin_.time < shelf_life_ ? value_ : nullptr;
      lock.unlock();
      if (stale && pending.wait_until(deadline) != std::future_status::ready) return stale;
      pending.wait();
      lock.lock();
      if (finished_ < number) finish();
      pending.get();
    }
    return value_;
  }

 private:
  struct Origin {
    std::string key;
    Clock::time_point time;
  };

  void start(std::string key) {
    pending_ =
        std::async(std::launch::async, [this] { return std::make_shared<const Value>(make_()); });
    pending_origin_ = {std::move(key), Clock::now()};
    ++started_;
  }

  void finish() {
    finished_ = started_;
    origin_ = pending_origin_;
    value_ = nullptr;
    value_ = pending_.get();
  }

  std::function<Value()> make_;
  Clock::duration patience_;
  Clock::duration shelf_life_;
  std::mutex mutex_;
  Pointer value_;
  Origin origin_;
  Origin pending_origin_;
  std::size_t started_ = 0;
  std::size_t finished_ = 0;
  // Last, because destroying it waits for the thread that uses the members above.
  std::shared_future<Pointer> pending_;
};

}  // namespace clbench::http
