#include "server/harness/bench.h"

#include <gmock/gmock.h>

#include <limits>
#include <thread>

#include "server/harness/pattern_memory.h"
#include "server/harness/quiet.h"

namespace clbench {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr Metric kRate{"rate", "B/s", v1::BETTER_HIGHER, ""};
constexpr MemoryLimits kSmallCard{kGiB, 64 * kMiB, 16 * kGiB, false};

struct Recorder : Reporter {
  void begin(const std::string& /*variant*/) override {}
  void before_sample(const std::string& /*variant*/) override {}
  void report(const v1::Measurement& measurement) override { all.push_back(measurement); }
  std::vector<v1::Measurement> all;
};

Variant variant(const std::string& side, const Trial& trial) {
  return {{{kRate, {{"side", side}}}}, [trial] { return trial; }};
}

Variant constant(const std::string& side, double value) {
  return variant(side, [value] { return std::vector{value}; });
}

Variant failing(const std::string& side, const Fault& fault) {
  return variant(side, [fault]() -> std::vector<double> { throw fault; });
}

class Sampling : public testing::Test {
 protected:
  Recorder recorder_;
  Bench bench_{{}, kSmallCard, recorder_};
};

TEST_F(Sampling, LeavesOutTheWarmUp) {
  double next = 1e9;
  bench_.measure(variant("a", [&] { return std::vector{std::exchange(next, 5.0)}; }));
  const v1::Measurement& measurement = recorder_.all.at(0);
  EXPECT_EQ(measurement.ci_high(), 5);
  EXPECT_GE(measurement.samples(), 3);
  EXPECT_EQ(bench_.verdict(), std::nullopt);
}

TEST_F(Sampling, InterleavesAGroup) {
  std::string order;
  const auto noting = [&](char letter) {
    return variant({letter}, [&order, letter] {
      order += letter;
      return std::vector{1.0};
    });
  };
  bench_.measure({noting('a'), noting('b')});
  EXPECT_THAT(order, testing::StartsWith("abababab"));
}

TEST_F(Sampling, AFailedVariantHasAReasonAndSparesItsNeighbour) {
  bench_.measure({failing("a", {v1::STATUS_FAILED, "no memory"}), constant("b", 2)});
  EXPECT_EQ(recorder_.all.at(0).reason(), "no memory");
  EXPECT_FALSE(recorder_.all.at(0).has_value());
  EXPECT_EQ(recorder_.all.at(1).value(), 2);
  EXPECT_EQ(bench_.verdict(), std::nullopt);
}

TEST_F(Sampling, WrongDataAnywhereSpoilsTheBenchmark) {
  bench_.measure({constant("a", 2), failing("b", wrong_data(100, 0, 0x100))});
  EXPECT_EQ(bench_.verdict().value().status(), v1::STATUS_CORRUPT);
  EXPECT_THAT(bench_.verdict().value().what(), HasSubstr("offset 401"));
}

TEST_F(Sampling, LosingEveryHeadlineToAnErrorFailsTheBenchmark) {
  const auto headline = [](Variant plain) {
    plain.figures.front().headline = "Main";
    return plain;
  };
  bench_.measure({constant("a", 2), headline(failing("b", withheld("a bad timer")))});
  EXPECT_EQ(bench_.verdict(), std::nullopt);
  bench_.measure(headline(failing("c", {v1::STATUS_FAILED, "no memory"})));
  EXPECT_THAT(bench_.verdict().value().what(), HasSubstr("no memory"));
  bench_.measure(headline(constant("d", 2)));
  EXPECT_EQ(bench_.verdict(), std::nullopt);
}

TEST_F(Sampling, NeverReportsAnInfinity) {
  bench_.measure(constant("a", std::numeric_limits<double>::infinity()));
  EXPECT_FALSE(recorder_.all.at(0).has_value());
  EXPECT_EQ(bench_.verdict().value().status(), v1::STATUS_FAILED);
}

TEST_F(Sampling, SaysWhatItClamped) {
  EXPECT_EQ(bench_.size(kGiB), 64 * kMiB);
  EXPECT_THAT(bench_.notes(), ElementsAre(HasSubstr("1 GiB was clamped to 64 MiB")));
}

TEST(Where, PreparesOnlyTheVariantsThatMatch) {
  v1::RunOptions options;
  (*options.mutable_where())["side"] = "b";
  Recorder recorder;
  Bench bench(options, kSmallCard, recorder);
  bench.measure(failing("a", wrong_data(0, 0, 1)));
  EXPECT_EQ(bench.verdict().value().status(), v1::STATUS_UNSUPPORTED);
  bench.measure(constant("b", 2));
  EXPECT_EQ(recorder.all.size(), 1);
  EXPECT_EQ(bench.verdict(), std::nullopt);
}

// Whatever is done to a memory, asking for the pattern must bring all of it back.
TEST(PatternMemory, RestoresThePatternAfterAnyHistory) {
  constexpr std::size_t kWords = 1024;
  Crew crew;
  HostMemory memory(crew, allocate_pageable(kWords * sizeof(Word)));
  Word random = 6;
  const auto below = [&](std::size_t limit) { return ((random = kStep(random)) >> 8) % limit; };
  for (int i = 0; i < 3000; ++i) {
    const std::size_t count = 1 + below(kWords);
    switch (below(4)) {
      case 0:
        memory.poison(count);
        break;
      case 1:
        memory.set_word(count - 1, random);
        break;
      case 2:
        fill_pattern(memory.words(count), 0);
        memory.verify(0, count);
        break;
      default:
        memory.hold_pattern(count);
        ASSERT_EQ(find_mismatch(memory.words(count), 0), std::nullopt) << "step " << i;
    }
  }
}

TEST(PatternMemory, ACopyThatNeverHappenedIsCaught) {
  Crew crew;
  HostMemory memory(crew, allocate_pageable(4 * kMiB));
  memory.hold_pattern(words_in(4 * kMiB));
  memory.poison(words_in(4 * kMiB));
  fill_pattern(memory.words(words_in(3 * kMiB)), 0);
  EXPECT_THAT([&] { memory.verify(0, words_in(4 * kMiB)); },
              ThrowsMessage<Fault>(HasSubstr("offset " + std::to_string(3 * kMiB))));
}

TEST(Quiet, ComesOnlyOnceAnotherThreadStopsSpinning) {
  std::jthread spinner([](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
    }
  });
  // A loaded machine may keep the spinner off its processor for one look, but not for all.
  int noticed = 0;
  for (int i = 0; i < 20; ++i) noticed += wait_for_quiet(Seconds(0.001)) ? 0 : 1;
  EXPECT_GT(noticed, 0);
  spinner = {};
  EXPECT_TRUE(wait_for_quiet(Seconds(10)));
}

}  // namespace
}  // namespace clbench
