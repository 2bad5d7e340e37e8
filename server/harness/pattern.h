// The data that every buffer holds, and the host's own loops over it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace clbench {

using Word = std::uint32_t;
using Words = std::span<Word>;

// What a destination holds before a copy or kernel that is verified in full.
inline constexpr Word kPoison = 0xDEADBEEF;

inline constexpr Word kPatternStride = 0x9E3779B1;

constexpr Word scramble(Word multiple) { return multiple ^ (multiple >> 15); }

// Differs for every index, so a misplaced word shows, and gives a driver nothing to compress.
// Must match kernels/pattern.cl.
constexpr Word pattern_word(std::uint64_t index) {
  return scramble((static_cast<Word>(index) + 1) * kPatternStride);
}

// words[i] becomes pattern_word(first + i) + key.
void fill_pattern(Words words, std::uint64_t first, Word key = 0);
void fill_poison(Words words);
// The first i at which words[i] is not what fill_pattern() would have put there.
std::optional<std::size_t> find_mismatch(Words words, std::uint64_t first, Word key = 0);
Word sum_words(Words words);
Word sum_pattern(std::size_t count);

// x * a + c, modulo 2^32: the step that busy-work repeats, because any number of steps can be
// checked at once.
struct Affine {
  Word a;
  Word c;
  constexpr Word operator()(Word x) const { return x * a + c; }
};

// Has a full period modulo every power of two, since a mod 4 is 1 and c is odd.
inline constexpr Affine kStep{1664525, 1013904223};

// kStep applied `count` times, in logarithmic time.
Affine steps(std::uint64_t count);

// A fixed amount of arithmetic that touches no memory.
void host_work(std::uint64_t amount);

}  // namespace clbench
