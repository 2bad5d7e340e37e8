// Memory that knows how much of itself holds the test pattern. A correct copy between two such
// memories leaves the pattern in both, so benchmarks share them with next to no refilling.
#pragma once

#include <set>

#include "server/harness/allocations.h"

namespace clbench {

class PatternMemory {
 public:
  explicit PatternMemory(Bytes size) : size_(size) {}
  PatternMemory(const PatternMemory&) = delete;
  PatternMemory& operator=(const PatternMemory&) = delete;
  virtual ~PatternMemory() = default;

  Bytes size() const { return size_; }

  // Makes the first `count` words the pattern.
  void hold_pattern(std::size_t count);
  // Spoils the first `count` words, ahead of work that must restore them.
  void poison(std::size_t count);
  // Throws STATUS_CORRUPT unless words [first, end) are the pattern plus `key`.
  void verify(std::size_t first, std::size_t end, Word key = 0);
  // Says that the content is no longer known.
  void forget();

  void set_word(std::size_t index, Word value);
  // Throws STATUS_CORRUPT unless the word has this value.
  void expect_word(std::size_t index, Word value);

 protected:
  // Throws for the first of `words` that is not the pattern from `first` on, plus `key`.
  static void compare(Crew& crew, Words words, std::size_t first, Word key);

 private:
  virtual void write_pattern(std::size_t count) = 0;
  virtual void write_poison(std::size_t count) = 0;
  virtual void check(std::size_t first, std::size_t end, Word key) = 0;
  virtual void write_word(std::size_t index, Word value) = 0;
  virtual Word read_word(std::size_t index) = 0;

  Bytes size_;
  // Words [poisoned_, known_) hold the pattern, apart from the sentinels.
  std::size_t poisoned_ = 0;
  std::size_t known_ = 0;
  std::set<std::size_t> sentinels_;
};

class HostMemory final : public PatternMemory {
 public:
  HostMemory(Crew& crew, HostBlock block);
  Words words(std::size_t count) const { return block_.words.first(count); }

 private:
  void write_pattern(std::size_t count) override;
  void write_poison(std::size_t count) override;
  void check(std::size_t first, std::size_t end, Word key) override;
  void write_word(std::size_t index, Word value) override { block_.words[index] = value; }
  Word read_word(std::size_t index) override { return block_.words[index]; }

  Crew& crew_;
  HostBlock block_;
};

constexpr std::size_t words_in(Bytes size) { return size / sizeof(Word); }

}  // namespace clbench
