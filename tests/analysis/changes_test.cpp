// Cards move, and hosts are renamed and retired.
#include "common/text/errors.h"
#include "tests/analysis/fixture.h"

namespace clbench::analysis {
namespace {

class LabChanges : public Check {
 protected:
  struct Slot {
    std::string id;
    std::string uuid;
    double speed = 1;
  };

  void pass_with(int nights, const std::vector<Slot>& slots) {
    lab.devices = static_cast<int>(slots.size());
    pass(nights, [&](v1::Report& r) {
      for (int i = 0; i < lab.devices; ++i) {
        device_of(r, 0, i).set_id(slots[i].id);
        device_of(r, 0, i).set_uuid(slots[i].uuid);
        scale(transfer_of(r, 0, i), slots[i].speed);
      }
    });
  }

  // "ID POINTS" for each device.
  std::vector<std::string> pasts() const {
    std::vector<std::string> lines;
    const v1::SeriesList list = store.series({.metric = "round_trip"});
    for (const v1::Series& each : list.series())
      lines.push_back(each.device_id() + " " + std::to_string(each.points_size()));
    return lines;
  }

  static Edit named(const std::string& name, const Edit& more = {}) {
    return [=](v1::Report& r) {
      r.mutable_hosts(0)->set_name(name);
      if (more) more(r);
    };
  }
};

TEST_F(LabChanges, ACardsPastFollowsItToAnotherAddress) {
  pass_with(14, {{"a", "one"}});
  pass_with(1, {{"b", "one"}});
  EXPECT_THAT(alerts(), IsEmpty());
  EXPECT_THAT(report.inconclusive(), IsEmpty());
  EXPECT_THAT(pasts(), ElementsAre("b 15"));
  EXPECT_EQ(store.run("night-0")->report.hosts(0).devices(0).benchmarks_size(), 2);
  pass_with(1, {{"a", "one", 0.5}});
  EXPECT_THAT(alerts(), ElementsAre("regression lab-1 a transfer"));
  EXPECT_THAT(pasts(), ElementsAre("a 16"));
}

TEST_F(LabChanges, TwoCardsChangePlacesWithTheirAlerts) {
  pass_with(14, {{"a", "slow", 0.5}, {"b", "fast"}});
  pass_with(1, {{"a", "slow", 0.5}, {"b", "fast", 0.6}});
  ASSERT_THAT(alerts(), ElementsAre("regression lab-1 b transfer"));
  const std::string id = report.alerts(0).id();
  pass_with(1, {{"a", "fast", 0.6}, {"b", "slow", 0.5}});
  ASSERT_THAT(alerts(), ElementsAre("regression lab-1 a transfer"));
  EXPECT_EQ(report.alerts(0).id(), id);
}

TEST_F(LabChanges, ARemovedCardIsMissedThoughAnotherTookItsAddress) {
  pass_with(14, {{"a", "stays", 0.5}, {"b", "goes"}});
  pass_with(1, {{"b", "stays", 0.5}});
  EXPECT_THAT(alerts(), ElementsAre("missing lab-1 a"));
}

TEST_F(LabChanges, ACardWithoutAUuidIsKnownByItsModel) {
  pass_with(14, {{"a", ""}, {"b", ""}});
  pass_with(1, {{"a", ""}, {"c", ""}});
  EXPECT_THAT(alerts(), IsEmpty());
  EXPECT_THAT(pasts(), ElementsAre("a 15", "c 15"));
  pass_with(1, {{"a", ""}, {"b", ""}});
  EXPECT_THAT(pasts(), ElementsAre("a 16", "b 16"));
  pass_with(1, {{"b", ""}});
  EXPECT_THAT(alerts(), ElementsAre("missing lab-1 a"));
}

TEST_F(LabChanges, AnotherCardAtAnotherAddressStartsAfresh) {
  pass_with(14, {{"a", "one"}});
  pass_with(1, {{"b", "two"}});
  EXPECT_THAT(alerts(), ElementsAre("missing lab-1 a"));
  EXPECT_THAT(pasts(), ElementsAre("a 14", "b 1"));
}

TEST_F(LabChanges, AnAcceptanceAndABaselineFollowTheCard) {
  pass_with(14, {{"a", "one"}});
  store.pin("night-3");
  pass_with(1, {{"a", "one", 0.6}});
  alerts();
  store.accept(report.alerts(0), options.now);
  pass_with(1, {{"b", "one", 0.6}});
  EXPECT_THAT(alerts(), IsEmpty());
  store.unpin(store.baselines().accepted(0).alert().id());
  EXPECT_THAT(alerts(), ElementsAre("regression lab-1 b transfer"));
  EXPECT_THAT(message(), HasSubstr("the baseline's"));
}

TEST(Changes, ANewUuidWithANewDriverIsNoNewCard) {
  const history::Conditions old{.model = "GPU (LLVM 15)", .uuid = "one", .driver = "1"};
  const auto changes =
      history::changes_between(old, {.model = "GPU (LLVM 19)", .uuid = "two", .driver = "2"});
  ASSERT_EQ(changes.size(), 1);
  EXPECT_EQ(changes[0].text, "driver 1 -> 2");
  EXPECT_THAT(
      history::changes_between(old, {.model = old.model, .uuid = "two", .driver = "1"})[0].text,
      HasSubstr("card swapped"));
}

TEST_F(LabChanges, ARenamedHostKeepsItsPastAndItsAlert) {
  pass(14);
  pass(1, transfers_at(0.5));
  alerts();
  const std::string id = report.alerts(0).id();
  // The first night under the new name comes before anybody has told the history.
  pass(1, named("gpu-1", transfers_at(0.5)));
  store.rename_host("LAB-1", "gpu-1", lab.time(night));
  ASSERT_THAT(alerts(), ElementsAre("regression gpu-1 gpu-0 transfer"));
  EXPECT_EQ(report.alerts(0).id(), id);
  EXPECT_THAT(pasts(), ElementsAre("gpu-0 16"));
  EXPECT_EQ(store.run("night-0")->report.hosts(0).name(), "gpu-1");
  EXPECT_EQ(store.import(lab.report(0)).results(), 0);
  pass(1);
  EXPECT_EQ(store.hosts().hosts_size(), 2) << "a later host may take the old name";
}

TEST_F(LabChanges, TwoHostsOfOneRunAreNotJoined) {
  lab.hosts = 2;
  pass(1);
  EXPECT_THAT([&] { store.rename_host("lab-1", "lab-2", lab.time(1)); },
              testing::ThrowsMessage<UsageError>(HasSubstr("two hosts")));
  EXPECT_THAT([&] { store.retire_host("lab1", lab.time(1)); },
              testing::ThrowsMessage<UsageError>(HasSubstr("did you mean 'lab-1'")));
  EXPECT_THAT(store.hosts().hosts(0).former_names(), IsEmpty());
}

TEST_F(LabChanges, ARetiredHostLeavesAllButItsHistory) {
  lab.hosts = 2;
  use_inventory("hosts = ['lab-[1-2]']");
  pass(3);
  pass(1, first_host_down);
  ASSERT_EQ(alerts().size(), 1);
  EXPECT_TRUE(store.retire_host("lab-1", lab.time(4)));
  EXPECT_THAT(alerts(), IsEmpty());
  EXPECT_EQ(report.checked_size(), 1);
  EXPECT_THAT(store.open_alerts(), IsEmpty());
  EXPECT_EQ(store.latest().total_hosts, 1);
  EXPECT_EQ(store.series({.hosts = {"lab-1"}}).series(0).points_size(), 3);
  EXPECT_TRUE(store.restore_host("lab-1"));
  EXPECT_THAT(alerts(), ElementsAre("missing lab-1"));
}

TEST_F(LabChanges, AHostsNameIsTheSameInAnyCase) {
  use_inventory("hosts = ['lab-1']");
  pass(14, named("Lab-1"));
  pass(1, transfers_at(0.5));
  EXPECT_THAT(alerts(), ElementsAre("regression Lab-1 gpu-0 transfer"));
  EXPECT_EQ(filtered(report, {.hosts = {"lab-1"}}).alerts_size(), 1);
  EXPECT_EQ(store.latest({.hosts = {"lab-1"}}).total_hosts, 1);
}

}  // namespace
}  // namespace clbench::analysis
