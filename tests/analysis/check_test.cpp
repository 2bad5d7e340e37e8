// The judgement, on histories of a simulated lab.
#include "client/analysis/suspects.h"
#include "tests/analysis/fixture.h"

namespace clbench::analysis {
namespace {

TEST_F(Check, AHealthyLabIsQuiet) {
  lab.hosts = 6;
  pass(15);
  EXPECT_THAT(alerts(), IsEmpty());
  EXPECT_THAT(report.inconclusive(), IsEmpty());
  EXPECT_EQ(report.judged_series(), 30);
}

TEST_F(Check, FindsARegressionInItsFirstNight) {
  pass(14);
  pass(1, transfers_at(0.7));
  ASSERT_THAT(alerts(), ElementsAre(kSlowTransfer));
  const v1::Alert& alert = report.alerts(0);
  EXPECT_EQ(alert.metric(), "bandwidth");
  EXPECT_NEAR(alert.value() / alert.reference(), 0.7, 0.03);
  EXPECT_EQ(to_time(alert.first_seen()), lab.time(14));
  EXPECT_THAT(message(), AllOf(HasSubstr("% lower"), HasSubstr("2 more figures")));
}

TEST_F(Check, KnowsWhichWayIsWorse) {
  pass(14);
  pass(1, [](v1::Report& r) {
    scale(transfer_of(r), 2);
    scale(launch_of(r), 2);
  });
  EXPECT_THAT(alerts(), ElementsAre("regression lab-1 gpu-0 launch"));
}

TEST_F(Check, ThresholdsFollowTheSpreadOfTheSeries) {
  lab.spread = 0.15;
  pass(14);
  pass(1, transfers_at(0.8));
  EXPECT_THAT(alerts(), IsEmpty());
  pass(1, transfers_at(0.2));
  EXPECT_THAT(alerts(), ElementsAre(kSlowTransfer));
}

TEST_F(Check, ALevelThatKeepsComingBackIsNoise) {
  for (int i = 0; i < 2; ++i) {
    pass(5);
    pass(2, transfers_at(0.8));
  }
  pass(3);
  pass(1, transfers_at(0.8));
  EXPECT_THAT(alerts(), IsEmpty());
  pass(1, transfers_at(0.2));
  EXPECT_THAT(alerts(), ElementsAre(kSlowTransfer));
}

TEST_F(Check, ALinkThatKeepsNarrowingIsNot) {
  for (int i = 0; i < 3; ++i) {
    pass(6);
    pass(1, narrow_link);
    EXPECT_THAT(alerts(), ElementsAre(kSlowTransfer));
  }
}

TEST_F(Check, IgnoresAChangeTooSmallToMatter) {
  lab.spread = 0;
  pass(14);
  pass(10, transfers_at(0.96));
  EXPECT_THAT(alerts(), IsEmpty());
  EXPECT_THAT(report.watched(), IsEmpty());
}

TEST_F(Check, AMarginalLossIsWatchedUntilItHasLasted) {
  pass(14);
  pass(2, transfers_at(0.9));
  EXPECT_THAT(alerts(), IsEmpty());
  EXPECT_THAT(subjects(report.watched()), ElementsAre(kSlowTransfer));
  EXPECT_THAT(text(), AllOf(HasSubstr("To watch"), HasSubstr("if that lasts")));
  pass(2, transfers_at(0.9));
  ASSERT_THAT(alerts(), ElementsAre(kSlowTransfer));
  EXPECT_THAT(report.watched(), IsEmpty());
  EXPECT_EQ(to_time(report.alerts(0).first_seen()), lab.time(14));
  EXPECT_TRUE(report.alerts(0).new_());
}

TEST_F(Check, ANewDriverVouchesForASmallerLoss) {
  pass(14);
  pass(1, [](v1::Report& r) {
    scale(launch_of(r), 1.4);
    device_of(r).set_driver_version("2.0");
  });
  EXPECT_THAT(alerts(), ElementsAre("regression lab-1 gpu-0 launch"));
}

TEST_F(Check, OnlyHeadlinesAndKernelsAreJudgedByThemselves) {
  const auto with = [](double small_copy, double kernel) {
    return [=](v1::Report& r) {
      auto& figures = *transfer_of(r).mutable_measurements();
      figures[2].set_headline(true);
      figures[0].set_value(figures[0].value() * small_copy);
      v1::Measurement& peak = *figures.Add() = figures[1];
      peak.set_metric("peak");
      peak.set_unit("FLOP/s");
      peak.set_value(60e12 * kernel);
    };
  };
  pass(14, with(1, 1));
  pass(5, with(0.3, 1));
  EXPECT_THAT(alerts(), IsEmpty());
  pass(1, with(1, 0.95));
  ASSERT_THAT(alerts(), ElementsAre(kSlowTransfer));
  EXPECT_EQ(report.alerts(0).metric(), "peak");
}

TEST_F(Check, ANoisyHostIsQuietAndSaysWhatCouldGoUnseen) {
  for (const double share : {1.0, 0.5, 0.9, 0.55, 0.5, 1.0, 0.6, 0.95, 1.0, 0.5, 0.52, 0.5, 0.55}) {
    pass(1, [&](v1::Report& r) {
      transfer_of(r).mutable_measurements(2)->set_headline(true);
      scale(transfer_of(r), share);
    });
    EXPECT_THAT(alerts(), IsEmpty()) << night;
  }
  ASSERT_EQ(report.blind_spots_size(), 1);
  const v1::BlindSpot& spot = report.blind_spots(0);
  EXPECT_LT(spot.lasting_limit(), spot.reference() / 2);
  EXPECT_THAT(text(), AllOf(HasSubstr("could go unseen"), HasSubstr("% lower for days")));
}

TEST_F(Check, JudgesARatioByDifference) {
  const auto share = [](double value) {
    return [value](v1::Report& r) {
      launch_of(r).mutable_measurements(0)->set_unit("ratio");
      launch_of(r).mutable_measurements(0)->set_value(value);
    };
  };
  pass(14, share(0.002));
  pass(1, share(0.02));
  EXPECT_THAT(alerts(), IsEmpty());
  pass(1, share(0.7));
  EXPECT_THAT(alerts(), ElementsAre("regression lab-1 gpu-0 launch"));
  EXPECT_THAT(message(), HasSubstr("0.70 higher"));
}

TEST_F(Check, CannotTellWithTooLittleHistory) {
  pass(2);
  pass(1, transfers_at(0.5));
  EXPECT_THAT(alerts(), IsEmpty());
  ASSERT_EQ(report.inconclusive_size(), 1);
  EXPECT_THAT(report.inconclusive(0).message(),
              AllOf(HasSubstr("cannot tell"), HasSubstr("2 of the 5")));
}

TEST_F(Check, ANewMethodStartsANewHistory) {
  pass(14);
  pass(1, [](v1::Report& r) {
    scale(transfer_of(r), 0.5);
    transfer_of(r).set_method_version(2);
  });
  EXPECT_THAT(alerts(), IsEmpty());
  EXPECT_THAT(subjects(report.inconclusive()), ElementsAre(kSlowTransfer));
}

TEST_F(Check, LeavesOutContendedForcedAndNarrowedResults) {
  pass(14);
  for (const auto mark : {&v1::BenchmarkResult::set_contended, &v1::BenchmarkResult::set_forced,
                          &v1::BenchmarkResult::set_narrowed}) {
    pass(1, [&](v1::Report& r) {
      scale(transfer_of(r), 0.3);
      (transfer_of(r).*mark)(true);
    });
    EXPECT_THAT(alerts(), IsEmpty());
  }
}

TEST_F(Check, ALaterRunOfSomethingElseHidesNothing) {
  lab.hosts = 2;
  pass(14);
  pass(1, transfers_at(0.5));
  v1::Report noon = test::Nights{.first = lab.first + 4h}.report(14);
  noon.set_run_id("noon");
  launch_of(noon).set_run_id("noon");
  device_of(noon).mutable_benchmarks()->DeleteSubrange(0, 1);
  store.import(noon);
  EXPECT_THAT(alerts(), ElementsAre(kSlowTransfer));
}

TEST_F(Check, SaysWhatElseChanged) {
  pass(14);
  pass(1, [](v1::Report& r) {
    narrow_link(r);
    device_of(r).set_driver_version("2.0");
    transfer_of(r).mutable_context()->set_throttled(true);
    transfer_of(r).mutable_context()->add_throttle_reasons("heat");
  });
  ASSERT_THAT(alerts(), ElementsAre(kSlowTransfer));
  EXPECT_THAT(message(), HasSubstr("driver 1.0 -> 2.0; link x16 -> x8; throttled (heat)"));
}

TEST_F(Check, ALastingFaultKeepsItsAlertEvenThroughPruning) {
  pass(10);
  pass(2, transfers_at(0.8));
  ASSERT_THAT(alerts(), ElementsAre(kSlowTransfer));
  const std::string id = report.alerts(0).id();
  for (int month = 0; month < 4; ++month) {
    pass(30, transfers_at(0.8));
    store.prune({.keep_runs = 7});
    ASSERT_THAT(alerts(), ElementsAre(kSlowTransfer)) << month;
    EXPECT_EQ(report.alerts(0).id(), id);
    EXPECT_FALSE(report.alerts(0).new_());
  }
  pass(1);
  EXPECT_THAT(alerts(), IsEmpty());
  EXPECT_THAT(subjects(report.resolved()), ElementsAre(kSlowTransfer));
}

TEST_F(Check, FindsALastingFaultThatNobodyCheckedFor) {
  pass(10);
  pass(90, transfers_at(0.8));
  EXPECT_THAT(alerts(), ElementsAre(kSlowTransfer));
}

TEST_F(Check, FindsASlowDecline) {
  pass(14);
  for (int i = 1; i <= 50; ++i) pass(1, transfers_at(1 - 0.005 * i));
  EXPECT_THAT(alerts(), ElementsAre(kSlowTransfer));
}

TEST_F(Check, AGainThatHasHeldIsTheNewNormal) {
  pass(10);
  pass(10, transfers_at(1.5));
  EXPECT_THAT(alerts(), IsEmpty());
  pass(1);
  EXPECT_THAT(alerts(), ElementsAre(kSlowTransfer));
}

TEST_F(Check, AFaultIsNotResolvedByItsHostGoingDown) {
  lab.hosts = 2;
  pass(14);
  const auto faults = [](v1::Report& r) {
    scale(transfer_of(r), 0.5);
    launch_crashes(r);
  };
  pass(1, faults);
  ASSERT_EQ(alerts().size(), 2);
  pass(10, first_host_down);
  EXPECT_THAT(alerts(), ElementsAre("missing lab-1"));
  EXPECT_THAT(report.resolved(), IsEmpty());
  store.prune({.keep_runs = 3});
  pass(1, transfers_at(0.5));
  EXPECT_THAT(alerts(), ElementsAre(kSlowTransfer));
  EXPECT_EQ(report.resolved_size(), 2);
}

TEST_F(Check, JudgesAnOldRunAsThingsStoodThen) {
  pass(14);
  pass(1, transfers_at(0.5));
  pass(20);
  options.run_id = "night-14";
  EXPECT_THAT(alerts(), ElementsAre(kSlowTransfer));
  options.run_id = "night-13";
  EXPECT_THAT(alerts(), IsEmpty());
}

TEST_F(Check, APinnedBaselineNeedsNoHistory) {
  pass(1);
  store.pin("night-0");
  pass(1, transfers_at(0.5));
  EXPECT_THAT(alerts(), ElementsAre(kSlowTransfer));
  EXPECT_THAT(message(), HasSubstr("the baseline's"));
  store.unpin();
  EXPECT_THAT(alerts(), IsEmpty());
}

TEST_F(Check, APinnedBaselineReplacesTheUsual) {
  pass(14);
  pass(3, transfers_at(0.8));
  store.pin("night-16");
  EXPECT_THAT(alerts(), IsEmpty());
  pass(1, transfers_at(0.55));
  EXPECT_THAT(alerts(), ElementsAre(kSlowTransfer));
}

TEST_F(Check, AnAcceptedLossIsQuietUntilItDeepens) {
  lab.hosts = 5;
  pass(14);
  pass(1, transfers_at(0.7));
  ASSERT_THAT(alerts(), ElementsAre(kSlowTransfer));
  store.accept(report.alerts(0), options.now);
  EXPECT_THAT(alerts(), IsEmpty());
  pass(50, transfers_at(0.7));
  EXPECT_THAT(alerts(), IsEmpty());
  pass(1, transfers_at(0.5));
  EXPECT_THAT(alerts(), ElementsAre(kSlowTransfer));
}

TEST_F(Check, FindsAnOutlierAmongFourWithNoHistory) {
  lab.hosts = 4;
  pass(1, transfers_at(0.6));
  EXPECT_THAT(alerts(), ElementsAre("outlier lab-1 gpu-0 transfer"));
  EXPECT_THAT(message(), HasSubstr("3 others of its model and link"));
}

TEST_F(Check, AnOutlierNeedsThreePeersOfItsModelAndLink) {
  lab.hosts = 4;
  pass(1, narrow_link);
  EXPECT_THAT(alerts(), IsEmpty());
  pass(1, [](v1::Report& r) {
    scale(transfer_of(r), 0.5);
    device_of(r, 3).set_name("Another simulated GPU");
  });
  EXPECT_THAT(alerts(), IsEmpty());
}

TEST_F(Check, AHostThatIsDownIsOneAlert) {
  lab.devices = 4;
  pass(3);
  pass(2, first_host_down);
  ASSERT_THAT(alerts(), ElementsAre("missing lab-1"));
  EXPECT_THAT(message(), HasSubstr("connection refused"));
  EXPECT_EQ(to_time(report.alerts(0).first_seen()), lab.time(3));
}

TEST_F(Check, MissesADevice) {
  lab.devices = 2;
  pass(3);
  lab.devices = 1;
  pass(1);
  EXPECT_THAT(alerts(), ElementsAre("missing lab-1 gpu-1"));
}

TEST_F(Check, MissesABenchmark) {
  pass(3);
  pass(1, [](v1::Report& r) { device_of(r).mutable_benchmarks()->RemoveLast(); });
  EXPECT_THAT(alerts(), ElementsAre("missing lab-1 gpu-0 launch"));
}

TEST_F(Check, MissesAHostOfTheInventoryThatWasNeverMeasured) {
  use_inventory("hosts = ['lab-[1-2]']");
  pass(1);
  EXPECT_THAT(alerts(), ElementsAre("missing lab-2"));
}

TEST_F(Check, AScheduleThatStoppedIsOneAlert) {
  lab.hosts = 3;
  pass(6);
  night += 10;
  ASSERT_EQ(alerts().size(), 1);
  EXPECT_THAT(message(), HasSubstr("nothing has been recorded from any host for 10 days"));
}

TEST_F(Check, ReportsAFailedBenchmarkUntilItPasses) {
  pass(1, launch_crashes);
  EXPECT_THAT(alerts(), ElementsAre("failed lab-1 gpu-0 launch"));
  EXPECT_THAT(message(), HasSubstr("crashed: in clFinish"));
  pass(1);
  EXPECT_THAT(alerts(), IsEmpty());
  EXPECT_EQ(report.resolved_size(), 1);
}

TEST_F(Check, ABrokenDriverExplainsItsMissingDevices) {
  lab.devices = 3;
  pass(2);
  lab.devices = 1;
  pass(1, [](v1::Report& r) {
    v1::DriverFault& fault = *r.mutable_hosts(0)->add_driver_faults();
    fault.set_library("libsimulated.so");
    fault.set_status(v1::STATUS_CRASHED);
  });
  EXPECT_THAT(alerts(), ElementsAre("failed lab-1"));
  EXPECT_THAT(message(), AllOf(HasSubstr("libsimulated.so"), HasSubstr("gpu-2")));
}

TEST_F(Check, HoldsAHostToItsExpectedDevices) {
  use_inventory("hosts = ['lab-1']\nexpect.devices = { gpu = 2 }");
  pass(1);
  EXPECT_THAT(alerts(), ElementsAre("expectation lab-1"));
  EXPECT_THAT(message(), HasSubstr("expects 2"));
}

// Each host's two devices become one card. On the first host its second driver is half as fast.
Edit through_two_drivers(const std::string& second_platform) {
  return [=](v1::Report& report) {
    for (v1::Host& host : *report.mutable_hosts()) {
      for (v1::Device& device : *host.mutable_devices()) {
        const bool second = device.id() == "gpu-1";
        device.set_pci_address("0000:3b:00.0");
        device.set_library(second ? "libsecond.so" : "libfirst.so");
        device.set_platform(second ? second_platform : "First");
        if (second && host.name() == "lab-1") scale(*device.mutable_benchmarks(0), 0.5);
      }
    }
  };
}

TEST_F(Check, ACardThatTwoDriversListCountsOnce) {
  lab.devices = 2;
  use_inventory("hosts = ['lab-1']\nexpect.devices = { gpu = 2 }");
  pass(1, through_two_drivers("Second"));
  EXPECT_THAT(alerts(), ElementsAre("expectation lab-1"));
  EXPECT_THAT(message(), HasSubstr("has 1 device"));
}

TEST_F(Check, TilesOfOneCardCountSeparately) {
  lab.devices = 2;
  use_inventory("hosts = ['lab-1']\nexpect.devices = { gpu = 2 }");
  pass(1, [](v1::Report& r) {
    for (v1::Device& device : *r.mutable_hosts(0)->mutable_devices())
      device.set_pci_address("0000:3b:00.0");
  });
  EXPECT_THAT(alerts(), IsEmpty());
}

TEST_F(Check, ACardIsNotItsOwnPeer) {
  lab.hosts = 2;
  lab.devices = 2;
  for (const char* platform : {"Second", "First"}) {
    pass(1, through_two_drivers(platform));
    EXPECT_THAT(alerts(), IsEmpty()) << platform;
  }
}

TEST(Changes, ABoardNameIsNoNewCard) {
  const history::Conditions chip{.model = "gfx1100"};
  const history::Conditions board{.model = "Radeon RX 7900 XTX (gfx1100)"};
  EXPECT_THAT(history::changes_between(chip, board), IsEmpty());
  EXPECT_THAT(history::changes_between(board, {.model = "Radeon RX 7900 XT (gfx1100)"}),
              Not(IsEmpty()));
}

TEST_F(Check, HoldsAFigureToItsFloor) {
  use_inventory(R"(hosts = ['lab-1']
                   [[expect.floors]]
                   benchmark = 'transfer'
                   metric = 'bandwidth'
                   labels = { size = '128MiB' }
                   min = '40 GB/s')");
  pass(1);
  EXPECT_THAT(alerts(), IsEmpty());
  pass(1, transfers_at(0.7));
  EXPECT_THAT(alerts(), ElementsAre("expectation lab-1 gpu-0 transfer"));
  EXPECT_THAT(message(), HasSubstr("at least 40.0 GB/s"));
}

TEST_F(Check, AFloorOnAFigureThatIsNotMeasuredIsAnAlert) {
  for (const char* floor :
       {"benchmark = 'tranfser'\nmetric = 'bandwidth'",
        "benchmark = 'transfer'\nmetric = 'bandwidth'\nlabels = { size = 7 }"}) {
    use_inventory(std::string("hosts = ['lab-1']\n[[expect.floors]]\nmin = 1\n") + floor);
    pass(1);
    ASSERT_EQ(alerts().size(), 1) << floor;
    EXPECT_EQ(report.alerts(0).code(), "not-measured");
    EXPECT_THAT(message(), HasSubstr("no such figure was measured"));
  }
}

TEST_F(Check, HoldsADeviceToItsDriver) {
  pass(1, [](v1::Report& r) { device_of(r).set_driver_version("580.178.04"); });
  for (const char* met :
       {"'580.178.04'", "'580'", "'58*'", "['570', '580.178']", "{ cpu = '3' }"}) {
    use_inventory(std::string("hosts = ['lab-1']\nexpect.driver = ") + met);
    EXPECT_THAT(alerts(), IsEmpty()) << met;
  }
  for (const char* broken : {"'58'", "'580.178.05'", "{ gpu = ['570', '590'] }"}) {
    use_inventory(std::string("hosts = ['lab-1']\nexpect.driver = ") + broken);
    EXPECT_THAT(alerts(), ElementsAre("expectation lab-1 gpu-0")) << broken;
  }
  EXPECT_THAT(message(), HasSubstr("580.178.04, but the inventory expects 570 or 590"));
}

TEST_F(Check, ANarrowLinkAndAllThatItSlowsAreOneAlert) {
  use_inventory("hosts = ['lab-1']\nexpect.link_width = 16");
  pass(14);
  pass(1, [](v1::Report& r) {
    narrow_link(r);
    scale(launch_of(r), 2);
  });
  EXPECT_THAT(alerts(), ElementsAre("expectation lab-1 gpu-0"));
  EXPECT_THAT(message(), AllOf(HasSubstr("the link is x8"), HasSubstr("4 figures")));
}

TEST_F(Check, ARegressionThatIsAlsoAnOutlierIsOneAlert) {
  lab.hosts = 6;
  pass(14);
  pass(1, transfers_at(0.5));
  EXPECT_THAT(alerts(), ElementsAre(kSlowTransfer));
  EXPECT_THAT(message(), HasSubstr("Others of its model and link do better"));
}

TEST_F(Check, ADriverThatSlowsAFleetIsOneAlert) {
  lab.hosts = 8;
  pass(14);
  pass(1, [](v1::Report& r) {
    for (int host = 0; host < r.hosts_size(); ++host) {
      device_of(r, host).set_driver_version("2.0");
      scale(transfer_of(r, host), 0.7);
    }
  });
  ASSERT_THAT(alerts(), ElementsAre(kSlowTransfer));
  EXPECT_EQ(report.alerts(0).affected_size(), 8);
}

TEST_F(Check, AHostThatSlowsAllItsDevicesIsOneAlert) {
  lab.hosts = 2;
  lab.devices = 3;
  pass(14);
  pass(1, [](v1::Report& r) {
    for (int device = 0; device < 3; ++device) scale(transfer_of(r, 0, device), 0.7);
    scale(transfer_of(r, 1), 0.7);
  });
  ASSERT_THAT(alerts(), ElementsAre(kSlowTransfer, "regression lab-2 gpu-0 transfer"));
  EXPECT_THAT(message(), HasSubstr("2 more devices of this host"));
}

TEST_F(Check, ABusyDeviceAlertsOnlyPastMaxAge) {
  const auto busy = [](v1::Report& r) {
    device_of(r).set_status(v1::STATUS_BUSY);
    device_of(r).clear_benchmarks();
  };
  pass(6);
  pass(6, busy);
  EXPECT_THAT(alerts(), IsEmpty());
  EXPECT_EQ(report.inconclusive_size(), 1);
  options.max_age = 5 * 24h;
  EXPECT_THAT(alerts(), ElementsAre("missing lab-1 gpu-0"));
  EXPECT_THAT(message(), HasSubstr("busy"));
}

TEST_F(Check, AnOptionalHostAlertsOnlyPastMaxAge) {
  use_inventory("hosts = ['lab-1']\noptional = true");
  pass(6);
  pass(6, first_host_down);
  EXPECT_THAT(alerts(), IsEmpty());
  EXPECT_THAT(subjects(report.inconclusive()), ElementsAre("missing lab-1"));
  pass(1, first_host_down);
  EXPECT_THAT(alerts(), ElementsAre("missing lab-1"));
}

TEST_F(Check, WrongDataAlertsAtOnceEvenOnAnOptionalHost) {
  use_inventory("hosts = ['lab-1']\noptional = true");
  pass(1);
  pass(1, [](v1::Report& r) { transfer_of(r).set_status(v1::STATUS_CORRUPT); });
  EXPECT_THAT(alerts(), ElementsAre("failed lab-1 gpu-0 transfer"));
}

TEST_F(Check, AMutedHostAlertsOnceItsDateHasCome) {
  use_inventory("hosts = ['lab-1']\nmuted_until = 2026-01-03");
  pass(2, launch_crashes);
  EXPECT_THAT(alerts(), IsEmpty());
  EXPECT_THAT(subjects(report.muted()), ElementsAre("failed lab-1 gpu-0 launch"));
  pass(1, launch_crashes);
  EXPECT_THAT(alerts(), ElementsAre("failed lab-1 gpu-0 launch"));
}

TEST_F(Check, AnImportedHostIsMissedPastMaxAge) {
  use_inventory("hosts = ['lab-[1-2]']\nimport_only = true");
  lab.hosts = 2;
  pass(1);
  lab.hosts = 1;
  pass(6);
  EXPECT_THAT(alerts(), IsEmpty());
  pass(1);
  EXPECT_THAT(alerts(), ElementsAre("missing lab-2"));
}

TEST_F(Check, OnlyNewTroubleIsASuspect) {
  lab.hosts = 2;
  pass(14);
  pass(1, launch_crashes);
  ASSERT_EQ(alerts().size(), 1);
  const std::vector<v1::Alert> open = store.open_alerts();
  pass(1, [](v1::Report& r) {
    launch_crashes(r);
    scale(transfer_of(r, 1), 0.5);
  });
  ASSERT_EQ(alerts().size(), 2);
  const auto suspects = find_suspects(report, open);
  ASSERT_THAT(suspects, ElementsAre(testing::Key("lab-2")));
  EXPECT_THAT(suspects.at("lab-2").benchmarks, ElementsAre("transfer"));
}

TEST_F(Check, TheSummaryStaysShortWhenManyHostsAreDown) {
  lab.hosts = 40;
  pass(6);
  pass(1, [](v1::Report& r) {
    for (int host = 0; host < 30; ++host) take_down(r, host);
  });
  EXPECT_EQ(alerts().size(), 30);
  EXPECT_THAT(text(), AllOf(HasSubstr("30 alerts"), HasSubstr("lab-4 and 26 more")));
  EXPECT_LT(std::ranges::count(text(), '\n'), 6);
  EXPECT_THAT(text(100), HasSubstr("lab-30"));
}

TEST_F(Check, JunitHasACaseForEachDeviceAndKeepsTextHarmless) {
  lab.hosts = 2;
  pass(6);
  lab.hosts = 3;
  pass(1, [](v1::Report& r) {
    launch_crashes(r);
    launch_of(r).set_error("<b>\"&\x01");
  });
  ASSERT_EQ(alerts().size(), 1);
  EXPECT_THAT(render::junit(report),
              AllOf(HasSubstr(R"(name="clbench" tests="3" failures="1" errors="0" skipped="1")"),
                    HasSubstr(R"(<failure type="failed")"), HasSubstr("&lt;b&gt;\"&amp;"),
                    Not(HasSubstr("\x01"))));
}

}  // namespace
}  // namespace clbench::analysis
