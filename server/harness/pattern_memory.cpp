#include "server/harness/pattern_memory.h"

#include <mutex>

#include "server/harness/faults.h"

namespace clbench {

void PatternMemory::hold_pattern(std::size_t count) {
  if (known_ < count || poisoned_ > 0) {
    const std::size_t written = known_ < count ? std::max(count, poisoned_) : poisoned_;
    write_pattern(written);
    sentinels_.erase(sentinels_.begin(), sentinels_.lower_bound(written));
    known_ = std::max(known_, written);
    poisoned_ = 0;
  }
  for (const std::size_t index : sentinels_) write_word(index, pattern_word(index));
  sentinels_.clear();
}

void PatternMemory::poison(std::size_t count) {
  poisoned_ = std::max(poisoned_, count);
  write_poison(count);
}

void PatternMemory::verify(std::size_t first, std::size_t end, Word key) {
  const std::size_t known = std::exchange(known_, 0);  // Stays 0 if the check throws.
  check(first, end, key);
  if (key != 0) return;
  known_ = known;
  if (first == 0) {
    if (end >= poisoned_) poisoned_ = 0;
    known_ = std::max(known_, end);
    sentinels_.erase(sentinels_.begin(), sentinels_.lower_bound(end));
  }
}

void PatternMemory::forget() { known_ = 0; }

void PatternMemory::set_word(std::size_t index, Word value) {
  sentinels_.insert(index);
  write_word(index, value);
}

void PatternMemory::expect_word(std::size_t index, Word value) {
  if (const Word found = read_word(index); found != value) {
    forget();
    throw wrong_data(index, value, found);
  }
  if (value == pattern_word(index)) {
    sentinels_.erase(index);
  } else {
    sentinels_.insert(index);
  }
}

void PatternMemory::compare(Crew& crew, Words words, std::size_t first, Word key) {
  std::mutex mutex;
  std::size_t earliest = words.size();
  crew.split(words, [&](Words part, std::size_t offset) {
    if (const std::optional<std::size_t> wrong = find_mismatch(part, first + offset, key)) {
      const std::scoped_lock lock(mutex);
      earliest = std::min(earliest, offset + *wrong);
    }
  });
  if (earliest < words.size()) {
    throw wrong_data(first + earliest, pattern_word(first + earliest) + key, words[earliest]);
  }
}

HostMemory::HostMemory(Crew& crew, HostBlock block)
    : PatternMemory(block.words.size_bytes()), crew_(crew), block_(std::move(block)) {}

void HostMemory::write_pattern(std::size_t count) {
  crew_.split(words(count), [](Words part, std::size_t first) { fill_pattern(part, first); });
}

void HostMemory::write_poison(std::size_t count) {
  crew_.split(words(count), [](Words part, std::size_t) { fill_poison(part); });
}

void HostMemory::check(std::size_t first, std::size_t end, Word key) {
  compare(crew_, words(end).subspan(first), first, key);
}

}  // namespace clbench
