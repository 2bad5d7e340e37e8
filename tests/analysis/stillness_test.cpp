// An alert holds still: through repeated checks, changing figures and wrong clocks.
#include "common/model/json.h"
#include "tests/analysis/fixture.h"
#include "tests/scale/alerts/model.h"

namespace clbench::analysis {
namespace {

using Stillness = Check;

TEST_F(Stillness, WithNoNewDataEveryCheckGivesTheSameAnswer) {
  simulation::Random random(5);
  lab = {.hosts = 6, .spread = 0.03};
  std::vector<double> speeds(lab.hosts, 1);
  std::vector<int> drivers(lab.hosts, 1);
  std::size_t raised = 0;
  for (int round = 0; round < 60; ++round) {
    v1::Report next = lab.report(night++);
    // Near copies of a night come minutes apart.
    if (random.below(4) == 0) lab.first -= 24h - 5min;
    const bool upgrade = random.below(8) == 0;
    for (int host = 0; host < lab.hosts; ++host) {
      if (upgrade && random.below(3) > 0) ++drivers[host];
      if (upgrade || random.below(12) == 0) speeds[host] = std::min(1.0, 0.5 + random.uniform());
      device_of(next, host).set_driver_version(std::to_string(drivers[host]));
      scale(transfer_of(next, host), speeds[host]);
      if (random.below(30) == 0) launch_of(next, host).set_status(v1::STATUS_CRASHED);
      if (random.below(30) == 0) take_down(next, host);
    }
    store.import(next);
    options.now = lab.time(night - 1) + 25h;
    // As the page does it, which remembers nothing.
    const auto look = [&] { return render::check_report(check(store, options)); };
    const v1::CheckReport first = look();
    for (std::size_t calls = random.below(4); calls > 0; --calls) {
      store.update_alerts(look());
      options.now += 1s;
      ASSERT_EQ(to_json(look()), to_json(first)) << round;
    }
    std::set<std::string> ids;
    for (const auto* list : {&first.alerts(), &first.resolved()}) {
      for (const v1::Alert& alert : *list) ASSERT_TRUE(ids.insert(alert.id()).second) << round;
    }
    raised += first.alerts_size();
  }
  EXPECT_GT(raised, 50);
}

Edit figure_at(int index, double factor) {
  return [=](v1::Report& r) {
    v1::Measurement& figure = *transfer_of(r).mutable_measurements(index);
    figure.set_value(figure.value() * factor);
  };
}

TEST_F(Stillness, AnIdDoesNotPassToAnotherFigure) {
  pass(14);
  pass(1, figure_at(0, 0.3));
  ASSERT_EQ(alerts().size(), 1);
  const v1::Alert first = report.alerts(0);
  pass(1, figure_at(2, 0.3));
  ASSERT_EQ(alerts().size(), 1);
  EXPECT_NE(report.alerts(0).id(), first.id());
  EXPECT_TRUE(report.alerts(0).new_());
  ASSERT_EQ(report.resolved_size(), 1);
  EXPECT_EQ(report.resolved(0).id(), first.id());
}

TEST_F(Stillness, AnAlertGoesOnQuotingItsFigure) {
  pass(14);
  pass(1, figure_at(0, 0.3));
  alerts();
  const v1::Alert first = report.alerts(0);
  pass(1, [](v1::Report& r) {
    figure_at(0, 0.3)(r);
    figure_at(2, 0.1)(r);
  });
  ASSERT_EQ(alerts().size(), 1);
  EXPECT_EQ(report.alerts(0).id(), first.id());
  EXPECT_EQ(report.alerts(0).labels().at("size"), first.labels().at("size"));
  EXPECT_FALSE(report.alerts(0).new_());
}

TEST_F(Stillness, AFleetsAlertKeepsItsIdAsItsDevicesAreMended) {
  lab.hosts = 4;
  pass(14);
  std::string id;
  for (int mended = 0; mended < lab.hosts; ++mended) {
    pass(1, [&](v1::Report& r) {
      for (int host = mended; host < r.hosts_size(); ++host) {
        device_of(r, host).set_driver_version("2.0");
        scale(transfer_of(r, host), 0.8);
      }
    });
    ASSERT_EQ(alerts().size(), 1) << mended;
    if (mended == 0) id = report.alerts(0).id();
    EXPECT_EQ(report.alerts(0).id(), id);
    EXPECT_EQ(report.alerts(0).affected_size(), lab.hosts - mended);
  }
}

TEST_F(Stillness, ALossThatDeepensRightAfterItWasAcceptedIsANewAlert) {
  pass(14);
  pass(3, transfers_at(0.7));
  alerts();
  store.accept(report.alerts(0), options.now + 1000h);
  pass(1, transfers_at(0.4));
  ASSERT_THAT(alerts(), ElementsAre(kSlowTransfer));
  EXPECT_TRUE(report.alerts(0).new_());
}

TEST_F(Stillness, TheGravestAlertComesFirstWhateverItsAge) {
  lab.hosts = 4;
  pass(14);
  const auto old_faults = [](v1::Report& r) {
    scale(transfer_of(r, 1), 0.3);
    transfer_of(r, 3).set_status(v1::STATUS_CORRUPT);
  };
  pass(3, old_faults);
  pass(1, [&](v1::Report& r) {
    old_faults(r);
    scale(transfer_of(r, 0), 0.7);
    take_down(r, 2);
  });
  EXPECT_THAT(alerts(), ElementsAre("failed lab-4 gpu-0 transfer", "missing lab-3",
                                    "regression lab-2 gpu-0 transfer", kSlowTransfer));
  EXPECT_THAT(text(), AllOf(HasSubstr("4 alerts (2 new)"), HasSubstr("NEW missing: lab-3"),
                            Not(HasSubstr("NEW failed"))));
}

class WrongClock : public Check {
 protected:
  void import_dated(Time time, const Edit& edit = {}) {
    v1::Report stray = test::Nights{.hosts = lab.hosts, .first = time}.report(0);
    stray.set_run_id("stray-" + std::to_string(time.time_since_epoch().count()));
    for (v1::Host& host : *stray.mutable_hosts()) {
      for (auto& result : *host.mutable_devices(0)->mutable_benchmarks())
        result.set_run_id(stray.run_id());
    }
    if (edit) edit(stray);
    store.import(stray);
  }

  static constexpr const char* kClock = "finding lab-1";
  Time future = std::chrono::sys_days(2150y / 1 / 1);
};

TEST_F(WrongClock, AHealthyResultFromTheFutureHidesNothing) {
  lab.hosts = 2;
  pass(14);
  const auto faults = [](v1::Report& r) {
    scale(transfer_of(r), 0.5);
    take_down(r, 1);
  };
  pass(1, faults);
  import_dated(future);
  EXPECT_THAT(alerts(), ElementsAre("missing lab-2", kSlowTransfer, kClock));
  EXPECT_THAT(report.alerts(2).message(),
              HasSubstr("2150-01-01 00:00 UTC, which is in the future"));
  EXPECT_EQ(store.resolve("latest"), "night-14");
  EXPECT_EQ(store.latest().report.hosts(1).status(), v1::STATUS_UNREACHABLE);

  pass(1, faults);
  EXPECT_THAT(alerts(), ElementsAre("missing lab-2", kSlowTransfer));
  EXPECT_THAT(text(), HasSubstr("1 run dated in the future"));
}

TEST_F(WrongClock, AFaultInResultsFromTheFutureIsSeen) {
  pass(14);
  import_dated(future, transfers_at(0.5));
  EXPECT_THAT(alerts(), ElementsAre(kSlowTransfer, kClock));
}

TEST_F(WrongClock, OfAHostPutsNoResultOutOfOrder) {
  for (const Time stated : {future, Time(24h)}) {
    pass(14);
    pass(1, [&](v1::Report& r) {
      scale(transfer_of(r), 0.5);
      *transfer_of(r).mutable_measured_at() = to_timestamp(stated);
    });
    EXPECT_THAT(alerts(), ElementsAre(kSlowTransfer, kClock));
    pass(1);
    EXPECT_THAT(alerts(), IsEmpty());
  }
}

TEST_F(WrongClock, ThatIsYearsBehindOnTheClientHidesNothing) {
  pass(14);
  pass(1, launch_crashes);
  const Time wrong = std::chrono::sys_days(2001y / 1 / 1);
  const auto judged = [&] {
    return subjects(render::check_report(check(store, {.now = wrong + 1min})).alerts());
  };
  EXPECT_THAT(judged(), ElementsAre("failed lab-1 gpu-0 launch", kClock));
  import_dated(wrong, transfers_at(0.5));
  EXPECT_THAT(judged(), ElementsAre(kSlowTransfer, kClock));
}

}  // namespace
}  // namespace clbench::analysis
