// Two runs of a fleet: who moved, the summary, and the page.
#include <gmock/gmock.h>

#include "client/render/comparison.h"
#include "client/render/comparison_page.h"
#include "common/text/text.h"
#include "tests/render/samples.h"

namespace clbench::render {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// Hosts lab-1 and up, each with one card whose kernels read 100 GB/s.
v1::Report fleet_of(int hosts, const std::string& run) {
  v1::Report report;
  for (int i = 1; i <= hosts; ++i) {
    v1::Measurement read = test::bandwidth("Read", 100e9, 0.001);
    (*read.mutable_labels())["space"] = "global";
    test::add_device(report, "lab-" + std::to_string(i), "Card", {read})
        .mutable_context()
        ->set_driver_version("1.0");
  }
  report.set_run_id(run);
  report.mutable_started_at()->set_seconds(86400);
  return report;
}

v1::BenchmarkResult& result_of(v1::Report& report, int host) {
  return *report.mutable_hosts(host - 1)->mutable_devices(0)->mutable_benchmarks(0);
}

void scale(v1::Report& report, int host, double factor) {
  for (v1::Measurement& row : *result_of(report, host).mutable_measurements()) {
    row.set_value(row.value() * factor);
    row.set_ci_low(row.ci_low() * factor);
    row.set_ci_high(row.ci_high() * factor);
  }
}

class TwoNights : public testing::Test {
 protected:
  // Ten nights on which only this host's figure goes up and down.
  void remember_swings_of(int host, float factor) {
    past_ = history::evidence_of(before_, {});
    for (int i = 0; i < before_.hosts_size(); ++i) {
      history::DeviceRecord& device = past_.hosts[i].devices[0];
      device.device.set_name("Card");
      auto& samples = device.benchmarks[0].tracks[0].samples;
      for (int night = 1; night < 10; ++night) {
        samples.push_back(history::Sample(samples.front()));
        samples.back().time += std::chrono::days(night);
        if (i + 1 == host && night % 2 == 1) samples.back().values[0] *= factor;
      }
    }
  }

  std::string shown(bool as_page, Detail detail) const {
    const std::vector<compare::Input> inputs = {{"old", before_}, {"new", after_}};
    const compare::Comparison comparison = compare::compare_inputs(inputs);
    const v1::CompareReport report = compare_report(comparison);
    const Compared compared{inputs, comparison, report,
                            compare::find_movements(inputs, comparison, past_)};
    return as_page ? comparison_page(compared, detail)
                   : document_text(comparison_document(compared, detail), {100});
  }
  std::string text(Detail detail = Detail::kHeadlines) const { return shown(false, detail); }
  std::string page() const { return shown(true, Detail::kHeadlines); }

  v1::Report before_ = fleet_of(8, "night-1");
  v1::Report after_ = fleet_of(8, "night-2");
  history::Evidence past_;
};

TEST_F(TwoNights, GroupWhatMovedByItsCause) {
  for (const int host : {2, 3, 4})
    result_of(after_, host).mutable_context()->set_driver_version("2.0");
  for (const int host : {2, 3}) scale(after_, host, 0.8);
  scale(after_, 7, 1.5);
  EXPECT_THAT(text(),
              AllOf(HasSubstr("baseline: old (night-1), 1970-01-02 00:00 UTC"),
                    HasSubstr("3 of 8 devices moved beyond their run-to-run spread; 5 did not."),
                    HasSubstr("lab-[2-3]: driver 1.0 -> 2.0"), HasSubstr("×0.80  worse on 2 of 2"),
                    HasSubstr("lab-7: no known cause"), HasSubstr("×1.50  better"),
                    HasSubstr("- lab-[2-4]: driver 1.0 -> 2.0"), Not(HasSubstr("lab-1"))));
  EXPECT_THAT(text(Detail::kAll), AllOf(HasSubstr("3 of 8 devices"), HasSubstr("lab-1: Card")));
}

TEST_F(TwoNights, HoldEachDeviceToItsOwnSpread) {
  remember_swings_of(1, 0.9F);
  for (const int host : {1, 2}) scale(after_, host, 0.9);
  EXPECT_THAT(text(), AllOf(HasSubstr("1 of 8 devices"), HasSubstr("lab-2: no known cause"),
                            Not(HasSubstr("too little history"))));
}

TEST_F(TwoNights, LetDevicesWithOneCauseVouchForEachOther) {
  for (int host = 1; host <= 8; ++host) {
    for (v1::Report* report : {&before_, &after_}) {
      v1::Measurement& row = *result_of(*report, host).mutable_measurements(0);
      row.set_metric("round_trip");
      row.set_better(v1::BETTER_LOWER);
    }
    if (host <= 3) result_of(after_, host).mutable_context()->set_driver_version("2.0");
  }
  remember_swings_of(1, 1);
  for (const int host : {1, 8}) scale(after_, host, 1.17);
  EXPECT_THAT(text(), HasSubstr("0 of 8 devices"));
  for (const int host : {2, 3}) scale(after_, host, 1.4);
  EXPECT_THAT(text(), AllOf(HasSubstr("3 of 8 devices"), HasSubstr("worse on 3 of 3")));
}

TEST_F(TwoNights, TakeTheSpreadFromPeersWithoutAHistory) {
  for (int host = 1; host <= 8; ++host) scale(after_, host, 0.9 + 0.025 * host);
  EXPECT_THAT(text(), AllOf(HasSubstr("0 of 8 devices"), HasSubstr("the same model")));
  for (int host = 1; host <= 8; ++host) scale(after_, host, 0.5);
  EXPECT_THAT(text(), HasSubstr("all 8 devices: no known cause"));
}

TEST_F(TwoNights, DoNotCountWhatCouldNotBeJudgedAsUnmoved) {
  after_.mutable_hosts(0)->clear_devices();
  after_.mutable_hosts(0)->set_status(v1::STATUS_UNREACHABLE);
  result_of(after_, 2).set_contended(true);
  scale(after_, 2, 0.5);
  EXPECT_THAT(text(),
              AllOf(HasSubstr("0 of 6 devices"), HasSubstr("lab-1: unreachable in the candidate"),
                    HasSubstr("lab-2: copy: other work ran beside the candidate")));
  std::swap(before_, after_);
  EXPECT_THAT(text(),
              AllOf(HasSubstr("0 of 6 devices"), HasSubstr("lab-1: unreachable in the baseline")));
}

TEST_F(TwoNights, NameAChangedEnvironment) {
  before_.mutable_hosts(0)->set_distribution("Linux 8");
  after_.mutable_hosts(0)->set_distribution("Linux 9");
  (*after_.mutable_hosts(0)->mutable_opencl_environment())["HSA_ENABLE_SDMA"] = "0";
  EXPECT_THAT(text(), AllOf(HasSubstr("lab-1: system Linux 8 -> Linux 9"),
                            HasSubstr("lab-1: HSA_ENABLE_SDMA unset -> '0'")));
}

TEST_F(TwoNights, StayShortHoweverMuchChanged) {
  before_ = fleet_of(300, "night-1");
  after_ = fleet_of(300, "night-2");
  for (int host = 1; host <= 300; ++host) {
    result_of(after_, host).mutable_context()->set_driver_version(std::to_string(host % 50));
    scale(after_, host, 0.5);
  }
  EXPECT_LE(split(text(), '\n').size(), 40);
}

TEST_F(TwoNights, GiveAPageWithBothSidesInTheOrderGiven) {
  for (v1::Report* report : {&before_, &after_}) {
    v1::Measurement small = result_of(*report, 1).measurements(0);
    (*small.mutable_labels())["size"] = "4096";
    small.set_headline(false);
    *result_of(*report, 1).add_measurements() = small;
  }
  scale(after_, 1, 0.5);
  EXPECT_THAT(page(),
              AllOf(HasSubstr("<h1>new against old</h1>"), HasSubstr(">A: old</th>"),
                    HasSubstr(">B: new</th>"), ContainsRegex("<tr class=\"worse\">[^\n]*×0.50"),
                    ContainsRegex("<svg[^\n]*old, 4 KiB: 100 GB/s[^\n]*new, 4 KiB: 50.0 GB/s")));
  std::swap(before_, after_);
  EXPECT_THAT(page(), ContainsRegex("<tr class=\"better\">[^\n]*×2.00"));
}

TEST_F(TwoNights, KeepHostileTextHarmless) {
  scale(after_, 1, 0.5);
  // A report that has been read holds no invalid UTF-8.
  std::string hostile = test::kHostile;
  std::erase(hostile, '\xff');
  test::spoil(before_, hostile);
  test::spoil(after_, hostile);
  EXPECT_THAT(page(), AllOf(HasSubstr("&lt;script"), Not(HasSubstr("<script"))));
  for (const std::string& line : split(text() + page(), '\n')) ASSERT_EQ(line, clean_text(line));
}

}  // namespace
}  // namespace clbench::render
