#include "server/harness/pattern.h"

#include <algorithm>
#include <numeric>

namespace clbench {

// The loops add the stride where pattern_word() multiplies, which lets them run at memory speed.

void fill_pattern(Words words, std::uint64_t first, Word key) {
  Word multiple = static_cast<Word>(first) * kPatternStride;
  for (Word& word : words) word = scramble(multiple += kPatternStride) + key;
}

void fill_poison(Words words) { std::ranges::fill(words, kPoison); }

std::optional<std::size_t> find_mismatch(Words words, std::uint64_t first, Word key) {
  // A loop with no exit is one that the compiler can vectorize.
  Word wrong = 0;
  Word multiple = static_cast<Word>(first) * kPatternStride;
  for (const Word word : words) wrong |= word ^ (scramble(multiple += kPatternStride) + key);
  for (std::size_t i = 0; wrong != 0 && i < words.size(); ++i) {
    if (words[i] != pattern_word(first + i) + key) return i;
  }
  return std::nullopt;
}

Word sum_words(Words words) { return std::accumulate(words.begin(), words.end(), Word{0}); }

Word sum_pattern(std::size_t count) {
  Word sum = 0;
  Word multiple = 0;
  for (std::size_t i = 0; i < count; ++i) sum += scramble(multiple += kPatternStride);
  return sum;
}

Affine steps(std::uint64_t count) {
  Affine total{1, 0};
  for (Affine power = kStep; count != 0; count /= 2) {
    if (count % 2 == 1) total = {power.a * total.a, power(total.c)};
    power = {power.a * power.a, power(power.c)};
  }
  return total;
}

void host_work(std::uint64_t amount) {
  constexpr int kStepsPerUnit = 1024;
  Word x = 1;
  for (std::uint64_t i = 0; i < amount * kStepsPerUnit; ++i) {
    x = kStep(x);
    asm volatile("" : "+r"(x));  // Keeps the compiler from skipping or merging steps.
  }
}

}  // namespace clbench
