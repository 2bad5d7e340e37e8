// A finding's words against its own figures, on results as a busy host gives them.
#include <cmath>
#include <random>

#include "common/model/labels.h"
#include "common/text/text.h"
#include "tests/findings/figures.h"

namespace clbench::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using Numbers = std::vector<double>;

// The figures in `text`, in base units: "3.86 ms", "58%", "8.0x", "1980".
Numbers figures_in(const std::string& text) {
  std::vector<std::string> words;
  for (std::string word : split(text, ' ')) {
    word.erase(word.find_last_not_of(".,;:)") + 1).erase(0, word.find_first_not_of('('));
    words.push_back(word);
  }
  words.emplace_back();
  Numbers figures;
  for (std::size_t i = 0; i + 1 < words.size(); ++i) {
    const auto number = leading_number<double>(words[i]);
    if (!number || words[i + 1].ends_with("iB")) continue;
    const auto figure = parse_figure(words[i] + " " + words[i + 1]);
    figures.push_back(words[i].ends_with('%') ? *number / 100 : figure ? figure->value : *number);
  }
  return figures;
}

// Every rule's rows, with each rule's cause present.
Figures troubled() {
  Figures figures = h200();
  figures.add("host_time", "wait=blocking", 4e-3);
  figures.add("host_time", "wait=nonblocking", 10e-6);
  figures.add("device_time", "wait=blocking", 3.8e-3);
  figures.add("launch_overhead", "", 0.2e-3).set_clock(v1::CLOCK_DEVICE);
  figures.add("timer_agreement", "command=kernel", 1);
  figures.add("pipeline_gain", "size=64MiB", 1);
  const std::string route = "direction=h2d,memory=pinned,size=16MiB,";
  figures.overlap("host_overlap", route + "flush=false", 3e-3, 3e-3, 5.9e-3);
  figures.overlap("host_overlap", route + "flush=true", 3e-3, 3e-3, 4e-3);
  figures.overlap("compute_overlap", route + "queues=two", 3e-3, 3e-3, 5.9e-3);
  figures.add("kernel_time", "allocation=use_host,size=128MiB", 100e-6);
  for (const std::string access : {"read", "write"}) {
    const std::string labels = "use=warm,kernel_wrote=true,size=128MiB,access=" + access;
    figures.add("map_time", labels + ",allocation=use_host", 100e-6);
    figures.add("unmap_time", labels + ",allocation=use_host", 100e-6);
    figures.add("next_kernel_time", labels + ",allocation=use_host", 110e-6);
    figures.add("access_time", labels + ",allocation=use_host", 10e-3);
    figures.add("access_time", labels + ",allocation=alloc_host", 30e-3);
  }
  return figures;
}

// Each median drifts by itself, and each interval is as wide as it likes.
Figures under_load(std::mt19937& random) {
  const auto between = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  Figures figures = troubled();
  const double drift = between(0, 1);
  for (v1::Measurement& row : *figures.result.mutable_measurements()) {
    const double ceiling =
        row.metric().ends_with("share") || row.metric().ends_with("overlap") ? 1 : HUGE_VAL;
    const double value = std::min(ceiling, row.value() * std::exp(between(-drift, drift)));
    const double spread =
        std::exp(random() % 4 == 0 ? between(0, 7) * between(0, 1) : between(0, 0.05));
    row.set_value(value);
    loosen(row, value / spread, std::min(ceiling, value * spread));
    row.set_headline(random() % 4 == 0);
    if (row.has_timeline()) row.mutable_timeline()->set_together_seconds(between(3e-3, 7e-3));
    if (random() % 16 == 0) row.Clear();
  }
  figures.result.set_narrowed(random() % 2 == 0);
  figures.link(32, 8U << random() % 2, 32, 16);
  v1::Context& context = *figures.result.mutable_context();
  context.set_throttled(true);
  context.set_max_core_clock_hertz(2e9);
  context.set_core_clock_hertz(1e8 * std::floor(between(15, 22)));
  return figures;
}

class Agreement : public testing::Test {
 protected:
  // Calls `check` with the figures from `phrase` on, in each finding of many results that has it.
  template <typename Check>
  static void wherever(const std::string& phrase, const Check& check) {
    static const auto kFindings = [] {
      std::mt19937 random(13);
      std::vector<v1::Finding> all;
      for (int round = 0; round < 1000; ++round) {
        const Figures figures = under_load(random);
        std::ranges::move(findings::judge(figures.device, figures.result), std::back_inserter(all));
      }
      return all;
    }();
    int seen = 0;
    for (const v1::Finding& finding : kFindings) {
      const std::string text = finding.message() + " " + finding.advice();
      if (text.find(phrase) == std::string::npos || HasFailure()) continue;
      SCOPED_TRACE(text);
      const Numbers said = figures_in(text.substr(text.find(phrase)));
      check(said, finding, text);
      ++seen;
    }
    EXPECT_GT(seen, 3) << phrase;
  }

  // The cited row whose median was printed as `figure`.
  static v1::Measurement cited(const v1::Finding& finding, double figure, int skip = 0) {
    const auto& rows = finding.evidence();
    const auto row =
        std::ranges::min_element(rows.begin() + skip, rows.end(), {},
                                 [&](const auto& one) { return std::abs(one.value() - figure); });
    EXPECT_NEAR(row->value(), figure, 0.006 * figure);
    return *row;
  }
};

bool has(const std::string& text, const std::string& phrase) {
  return text.find(phrase) != std::string::npos;
}

TEST_F(Agreement, APartIsNeverGreaterThanItsWhole) {
  wherever("A blocking launch takes", [](const Numbers& said, auto&, const std::string& text) {
    if (!has(text, "includes")) return;
    EXPECT_LE(said[1], said[0]);
    EXPECT_GE(said[1], 0.49 * said[0]);
    if (has(text, "overhead is")) {
      EXPECT_NEAR(said[1] + said[2], said[0], 0.11 * said[0]);
    }
  });
  wherever("Its clock was", [](const Numbers& said, auto&...) { EXPECT_LT(said[0], said[1]); });
}

TEST_F(Agreement, AShareIsWhatItsTimesGive) {
  wherever("holds the host for", [](const Numbers& said, auto&, const std::string& text) {
    if (has(text, "of the transfer (")) {
      EXPECT_NEAR(said[0], said[1] / said[2], 0.035);
    }
  });
  wherever(" overlaps ", [](const Numbers& said, auto&, const std::string& text) {
    if (!has(text, "Alone they take")) return;
    EXPECT_NEAR(said[0], std::max(0.0, said[1] + said[2] - said[3]) / std::min(said[1], said[2]),
                0.06);
  });
}

TEST_F(Agreement, NothingPassesWhatIsCalledItsLimit) {
  wherever("caps a copy", [](const Numbers& said, auto&...) { EXPECT_LE(said[1], said[0]); });
  wherever("That allows", [](const Numbers& said, auto&, const std::string& text) {
    EXPECT_LT(said[0], said[1]);
    if (has(text, "fastest transfer")) {
      EXPECT_LE(said[2], said[0]);
    }
  });
  wherever("memory shows", [](const Numbers& said, auto&...) { EXPECT_GT(said[0], said[2]); });
}

TEST_F(Agreement, AnIntervalIsQuotedOnlyIfItSaysSomething) {
  wherever(": between", [](const Numbers& said, const v1::Finding& finding, auto&) {
    const bool is_ratio = finding.evidence(0).unit() == unit::kRatio;
    EXPECT_LE(said[1], 10.1 * (is_ratio ? std::max(1.0, said[0]) : said[0]));
  });
}

TEST_F(Agreement, ARemedyIsSurelyBetterThanWhatItReplaces) {
  for (const std::string phrase :
       {"the write runs at", "pinned chunks of 4 MiB with 8 threads:", "the same copy reaches"}) {
    wherever(phrase, [&](Numbers said, const v1::Finding& finding, const std::string& text) {
      if (has(phrase, "threads")) said.erase(said.begin());
      const v1::Measurement& slow = finding.evidence(finding.code() == "dispatch-bound" ? 1 : 0);
      EXPECT_GT(cited(finding, said[0], 1).ci_low(), slow.ci_high());
      if (said.size() > 1 && !has(text, "somewhat")) {
        EXPECT_LE(said[1], 1.06 * said[0] / slow.value());
      }
    });
  }
  for (const std::string phrase :
       {"the same step takes", "INVALIDATE_REGION: ", "with pinned memory: "}) {
    wherever(phrase, [](const Numbers& said, const v1::Finding& finding, auto&) {
      EXPECT_LT(cited(finding, said[0], 1).ci_high(), finding.evidence(0).ci_low());
    });
  }
  wherever("then overlaps by", [](auto&, const v1::Finding& finding, const std::string& text) {
    EXPECT_GT(finding.evidence(1).ci_low(), finding.evidence(0).ci_high());
    EXPECT_EQ(has(text, "clFlush"), label(finding.evidence(1).labels(), "flush") == "true");
  });
  wherever("the same write holds the host for", [](auto&, const v1::Finding& finding, auto&) {
    for (const v1::Measurement& row : finding.evidence()) {
      if (row.metric() != "enqueue_share" || label(row.labels(), "memory") != "pinned") continue;
      EXPECT_LT(row.ci_high(), finding.evidence(0).ci_low());
    }
  });
}

TEST_F(Agreement, ARemedyIsRuledOutOnlyByFiguresThatCanDoSo) {
  wherever("does not help", [](const Numbers& said, const v1::Finding& finding, auto&) {
    EXPECT_LT(cited(finding, said[0], 1).ci_high(), 1.5 * finding.evidence(0).ci_low());
  });
  wherever("Map such buffers", [](auto&, const v1::Finding& finding, auto&) {
    EXPECT_LT(finding.evidence(0).ci_high(), 10e-3);
  });
}

TEST(HostTime, DoesNotIncludeALongerKernel) {
  Figures figures;
  figures.add("host_time", "wait=blocking", 3.86e-3);
  figures.add("device_time", "wait=blocking", 6.76e-3);
  EXPECT_THAT(figures.verdicts(), IsEmpty());
  figures.add("host_time", "wait=nonblocking", 20e-6);
  EXPECT_EQ(figures.finding("host-time-includes-wait").message(),
            "A blocking launch takes 3.86 ms on the host, most of it waiting for the kernel.");
}

TEST(NonblockingBlocks, LeavesOutTimesThatGiveAnotherShare) {
  Figures figures;
  figures.nonblocking("direction=h2d,memory=pageable,size=16MiB", 1.74e-3, 0.4e-3);
  figures.result.mutable_measurements(2)->set_value(1);
  EXPECT_THAT(figures.finding("nonblocking-blocks").message(),
              testing::EndsWith("100% of the transfer."));
}

TEST(Noisy, CountsTheRowsThatANarrowedTableShows) {
  Figures figures;
  figures.result.set_narrowed(true);
  loosen(figures.add("enqueue_time", "", 5e-6), 2e-6, 9e-6);
  v1::Measurement& trip = figures.add("round_trip", "", 2.2e-3);
  EXPECT_THAT(figures.finding("noisy").message(), HasSubstr("1 of 2 main figures"));
  trip.set_headline(true);
  EXPECT_THAT(figures.verdicts(), IsEmpty());
  loosen(trip, 1.7e-6, 2.87);
  EXPECT_THAT(figures.verdicts(), ElementsAre("note noisy"));
  EXPECT_THAT(
      figures.finding("noisy").message(),
      AllOf(HasSubstr("1 of 1 main figure "), HasSubstr("too widely"), Not(HasSubstr("2.87"))));
}

}  // namespace
}  // namespace clbench::test
