#include "server/harness/bench.h"

#include <gmock/gmock.h>

#include <limits>
#include <thread>

#include "server/harness/event_timer.h"
#include "server/harness/pattern_memory.h"
#include "server/harness/quiet.h"
#include "server/harness/tuning.h"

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

constexpr LabelKey kSide{"side"};

Samples results_of(std::function<double()> sample) {
  for (;;) co_yield sample();
}

Trial variant(const std::string& side, const std::function<double()>& sample) {
  return {{{kRate, {Label(kSide, side)}}}, results_of(sample)};
}

Trial constant(const std::string& side, double value) {
  return variant(side, [value] { return value; });
}

Trial failing(const std::string& side, const Fault& fault) {
  return variant(side, [fault]() -> double { throw fault; });
}

class Benching : public testing::Test {
 protected:
  Recorder recorder_;
  Bench bench_{{}, kSmallCard, recorder_};
};

TEST_F(Benching, LeavesOutTheWarmUp) {
  double next = 1e9;
  bench_.interleave({variant("a", [&] { return std::exchange(next, 5.0); })});
  const v1::Measurement& measurement = recorder_.all.at(0);
  EXPECT_EQ(measurement.ci_high(), 5);
  EXPECT_GE(measurement.samples(), 3);
  EXPECT_EQ(bench_.verdict(), std::nullopt);
}

TEST_F(Benching, InterleavesAGroup) {
  std::string order;
  const auto noting = [&](char letter) {
    return variant({letter}, [&order, letter] {
      order += letter;
      return 1.0;
    });
  };
  bench_.interleave({noting('a'), noting('b')});
  EXPECT_THAT(order, testing::StartsWith("abababab"));
}

TEST_F(Benching, AFailedVariantHasAReasonAndSparesItsNeighbour) {
  bench_.interleave({failing("a", {v1::STATUS_FAILED, "no memory"}), constant("b", 2)});
  EXPECT_EQ(recorder_.all.at(0).reason(), "no memory");
  EXPECT_FALSE(recorder_.all.at(0).has_value());
  EXPECT_EQ(recorder_.all.at(1).value(), 2);
  EXPECT_EQ(bench_.verdict(), std::nullopt);
}

TEST_F(Benching, WrongDataAnywhereSpoilsTheBenchmark) {
  bench_.interleave({constant("a", 2), failing("b", wrong_data(100, 0, 0x100))});
  EXPECT_EQ(bench_.verdict().value().status(), v1::STATUS_CORRUPT);
  EXPECT_THAT(bench_.verdict().value().what(), HasSubstr("offset 401"));
}

Trial headline(Trial plain) {
  plain.figures.front().headline = "Main";
  return plain;
}

// Never tight, and each sample takes at least `cost`.
Trial loose(const std::string& side, std::chrono::milliseconds cost) {
  return variant(side, [cost, high = false]() mutable {
    std::this_thread::sleep_for(cost);
    high = !high;
    return high ? 2.0 : 1.0;
  });
}

TEST_F(Benching, ALooseHeadlineGoesOnWithoutADearSibling) {
  bench_.interleave({headline(loose("a", {})), loose("b", std::chrono::milliseconds(20))});
  EXPECT_GT(recorder_.all.at(0).samples(), 6);
  EXPECT_EQ(recorder_.all.at(1).samples(), 6);
}

TEST_F(Benching, ACheapSiblingKeepsEveryFifthTurnBesideALooseHeadline) {
  bench_.interleave({headline(loose("a", std::chrono::milliseconds(2))), constant("b", 2)});
  const auto further = [&](std::size_t i) { return recorder_.all.at(i).samples() - 6; };
  // A stall may leave no time for further samples, and a quick start may add a few turns for both.
  EXPECT_GE(further(1), further(0) / 5);
  EXPECT_LE(further(1), further(0) / 5 + 3);
}

TEST_F(Benching, AVariantWithDearSamplesTakesOnlyAFew) {
  constexpr std::chrono::milliseconds kCost(2);
  bench_.interleave({variant("a", [&] {
    std::this_thread::sleep_for(kCost);
    return 1.0;
  })});
  bench_.interleave({loose("b", kCost)});
  EXPECT_EQ(recorder_.all.at(0).samples(), 3);
  EXPECT_THAT(recorder_.all.at(1).samples(), testing::AllOf(testing::Ge(3), testing::Le(5)));
}

Samples steady_and_loose() {
  for (bool high = false;; high = !high) {
    std::this_thread::sleep_for(std::chrono::milliseconds(3));
    co_yield Sample(1.0, high ? 2.0 : 1.0);
  }
}

TEST_F(Benching, AHeadlinesTimeIsNotSpentOnAnotherFigureOfItsTrial) {
  bench_.measure_all({{kRate, {}, "Main"}, {kRate}}, steady_and_loose());
  EXPECT_TRUE(recorder_.all.at(0).converged());
  EXPECT_EQ(recorder_.all.at(0).samples(), 6);
}

TEST_F(Benching, LosingAnyHeadlineToAnErrorFailsTheBenchmark) {
  bench_.interleave({constant("a", 2), headline(failing("b", withheld("a bad timer")))});
  EXPECT_EQ(bench_.verdict(), std::nullopt);
  bench_.interleave({headline(failing("c", {v1::STATUS_FAILED, "no memory"}))});
  EXPECT_THAT(bench_.verdict().value().what(), HasSubstr("no memory"));
  bench_.interleave({headline(constant("d", 2))});
  EXPECT_EQ(bench_.verdict().value().status(), v1::STATUS_FAILED);
}

TEST_F(Benching, ABenchmarkIsUnsupportedOnlyIfEveryHeadlineIs) {
  bench_.interleave({constant("a", 2), headline(failing("b", refused("no such queue")))});
  EXPECT_EQ(bench_.verdict().value().status(), v1::STATUS_UNSUPPORTED);
  bench_.interleave({headline(constant("c", 2))});
  EXPECT_EQ(bench_.verdict(), std::nullopt);
}

TEST_F(Benching, StopsAtAShortageOnlyForAHeadline) {
  bench_.stop_at_shortage();
  bench_.size(12 * kMiB);
  bench_.interleave({constant("a", 2), failing("b", shortage("no memory"))});
  EXPECT_FALSE(bench_.shortage());
  bench_.interleave({headline(failing("c", shortage("no memory")))});
  EXPECT_EQ(bench_.shortage().value().smaller, 8 * kMiB);
  EXPECT_FALSE(bench_.wants({kRate}));
}

TEST_F(Benching, AShortageOfUnknownSizeHalvesTheLargestBuffer) {
  bench_.stop_at_shortage();
  bench_.interleave({headline(failing("a", shortage("no memory")))});
  EXPECT_EQ(bench_.shortage().value().smaller, 32 * kMiB);
}

TEST_F(Benching, AShortageDoesNotHideWrongData) {
  bench_.stop_at_shortage();
  bench_.interleave({failing("a", wrong_data(0, 0, 1)), headline(failing("b", shortage("no")))});
  EXPECT_FALSE(bench_.shortage());
  EXPECT_EQ(bench_.verdict().value().status(), v1::STATUS_CORRUPT);
}

TEST(EventTimes, ForgiveAStrayStampButNotAMajority) {
  const Seconds host(20e-6);
  for (const Seconds wrong : {Seconds(30e-6), Seconds(-1e-6)}) {
    EventTimes stray;
    for (int i = 0; i < 4; ++i) EXPECT_EQ(stray.accept(Seconds(1e-6), host), Seconds(1e-6));
    EXPECT_EQ(stray.accept(wrong, host), wrong > host ? host : Seconds(0));
    EventTimes always;
    always.accept(wrong, host);
    EXPECT_THAT([&] { always.accept(wrong, host); }, ThrowsMessage<Fault>(HasSubstr("withheld")));
  }
}

TEST(Width, GrowsFromALowGuessAndLeavesARightOne) {
  const auto time_work = [](std::uint64_t groups, std::uint64_t units) {
    constexpr std::uint64_t kAtOnce = 1000;
    const std::uint64_t waves = (groups + kAtOnce - 1) / kAtOnce;
    constexpr std::uint64_t kFixedCost = 2;
    return Seconds(static_cast<double>(waves * units + kFixedCost));
  };
  EXPECT_EQ(tune_width(2000, 1 << 20, 64, time_work), 2000);
  EXPECT_GE(tune_width(16, 1 << 20, 64, time_work), 4000);
  EXPECT_EQ(tune_width(16, 100, 64, time_work), 64);
}

TEST_F(Benching, MarksOnlyAWithheldFigureAsWithheld) {
  bench_.interleave(
      {failing("a", withheld("a bad timer")), failing("b", {v1::STATUS_FAILED, "withheld: no"})});
  EXPECT_TRUE(recorder_.all.at(0).withheld());
  EXPECT_EQ(recorder_.all.at(0).reason(), "withheld: a bad timer");
  EXPECT_FALSE(recorder_.all.at(1).has_withheld());
}

Samples tuned(std::shared_ptr<int> resource, int samples) {
  const Variant details{kThreads(*resource)};
  while (samples-- > 0) co_yield Sample(Reading(1.0, details), 2.0);
}

TEST_F(Benching, GivesEachFigureItsOwnDetailsAndFreesTheWork) {
  const auto resource = std::make_shared<int>(4);
  bench_.measure_all({{kRate}, {kRate}}, tuned(resource, 1 << 20));
  EXPECT_EQ(sorted(recorder_.all.at(0).details()), (Labels{{"threads", "4"}}));
  EXPECT_TRUE(recorder_.all.at(1).details().empty());
  EXPECT_EQ(recorder_.all.at(1).value(), 2);
  EXPECT_EQ(resource.use_count(), 1);
}

TEST_F(Benching, FailsWorkThatStopsYielding) {
  bench_.measure({kRate}, tuned(std::make_shared<int>(), 2));
  EXPECT_EQ(recorder_.all.at(0).reason(), "it ran out of samples");
}

TEST_F(Benching, NeverReportsAnInfinity) {
  bench_.interleave({constant("a", std::numeric_limits<double>::infinity())});
  EXPECT_FALSE(recorder_.all.at(0).has_value());
  EXPECT_EQ(bench_.verdict().value().status(), v1::STATUS_FAILED);
}

TEST_F(Benching, SaysWhatItClamped) {
  EXPECT_EQ(bench_.size(kGiB), 64 * kMiB);
  EXPECT_THAT(bench_.notes(), ElementsAre(HasSubstr("1 GiB was clamped to 64 MiB")));
}

TEST(Sizes, AreClampedForTheReasonGiven) {
  const auto notes = [](const MemoryLimits& limits) {
    v1::RunOptions options;
    options.set_size(2'700'000'000);
    Recorder recorder;
    Bench bench(options, limits, recorder);
    bench.size(kMiB);
    return bench.notes().at(0);
  };
  EXPECT_EQ(notes({12 * kGiB, 3 * kGiB, 64 * kGiB}),
            "2.515 GiB was clamped to 2 GiB, the largest power of two that fits: a buffer may take "
            "2.4 GiB, a fifth of the device's memory, since a run holds several");
  EXPECT_THAT(notes({80 * kGiB, kGiB, 64 * kGiB}),
              HasSubstr("1 GiB, the device's largest allocation"));
  EXPECT_THAT(notes({80 * kGiB, kGiB, 64 * kGiB, false, true}),
              HasSubstr("the driver refused more"));
  EXPECT_THAT(notes({80 * kGiB, 20 * kGiB, 5 * kGiB}), HasSubstr("a fifth of free host memory"));
  EXPECT_THAT(notes({80 * kGiB, 20 * kGiB, 5 * kGiB, true}),
              HasSubstr("a tenth of free host memory"));
  EXPECT_THAT(notes({80 * kGiB, 20 * kGiB, 64 * kGiB}),
              HasSubstr("rounded down to 2699997184 bytes"));
}

TEST(Sizes, AreEachMeasuredAndNoFigureTwice) {
  v1::RunOptions options;
  options.set_size(kMiB);
  for (const Bytes size : {2 * kGiB, 4 * kKiB, kGiB}) options.add_more_sizes(size);
  Recorder recorder;
  Bench bench(options, kSmallCard, recorder);
  bench.for_each_size([&] {
    bench.report({kRate, {kSize(bench.size(16 * kMiB))}}, Estimate{1});
    bench.report({kRate}, Estimate{1});
  });
  EXPECT_THAT(collect(recorder.all, [](const auto& row) { return label(row.labels(), "size"); }),
              ElementsAre("4096", "", "1048576", "67108864"));
  EXPECT_THAT(bench.notes(),
              ElementsAre(HasSubstr("1 GiB was clamped"), HasSubstr("2 GiB was clamped"),
                          HasSubstr("the same buffer")));
}

TEST(Sizes, ThatAddNoFigureAreNamed) {
  v1::RunOptions options;
  options.set_size(kMiB);
  options.add_more_sizes(4 * kKiB);
  Recorder recorder;
  Bench bench(options, kSmallCard, recorder);
  bench.for_each_size([&] { bench.report({kRate}, Estimate{1}); });
  EXPECT_THAT(bench.notes(), ElementsAre(HasSubstr("1 MiB adds no figures to those at 4 KiB")));
}

TEST(Where, PreparesOnlyTheVariantsThatMatch) {
  v1::RunOptions options;
  (*options.mutable_where())["side"] = "b";
  Recorder recorder;
  Bench bench(options, kSmallCard, recorder);
  bench.interleave({failing("a", wrong_data(0, 0, 1))});
  EXPECT_EQ(bench.verdict().value().status(), v1::STATUS_UNSUPPORTED);
  bench.interleave({constant("b", 2)});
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
