#include "tests/fleet/scripted_fleet.h"
#include "tests/render/samples.h"

namespace clbench::fleet {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class SeveralSizes : public ScriptedFleet {
 protected:
  // What the user is told when 1 MiB and 128 MiB are asked for, and the agent answers `answer_`.
  std::vector<std::string> notices() {
    v1::RunResponse event;
    *event.mutable_finished()->mutable_host() = answer_.hosts(0);
    const test::ScriptedAgent agent(
        [&](auto&, auto&) { return test::Reply{{event.SerializeAsString()}}; });
    v1::RunOptions asked;
    asked.set_size(128 << 20);
    asked.add_more_sizes(1 << 20);
    std::vector<std::string> told;
    const v1::Report report =
        fleet(agent.address())
            .run(new_report(), asked, {.on_notice = [&](std::size_t, const std::string& text) {
                   told.push_back(text);
                 }});
    EXPECT_THAT(report.hosts(0).notes(), testing::ElementsAreArray(told));
    return told;
  }

  v1::Report answer_;
  v1::BenchmarkResult& result_ =
      test::add_device(answer_, "lab-01", "Card", {test::bandwidth("pinned", 1e9)});
};

TEST_F(SeveralSizes, AreMissedAloudOnAnAgentThatTakesOne) {
  EXPECT_THAT(notices(), ElementsAre(HasSubstr("measured 128 MiB and not 1 MiB; upgrade it")));
}

TEST_F(SeveralSizes, NeedNoWordWhereEachIsMeasuredOrExplained) {
  result_.add_notes("1 MiB was clamped to 64 KiB");
  EXPECT_THAT(notices(), IsEmpty());
  result_.clear_notes();
  (*result_.add_measurements()->mutable_labels())["size"] = "1048576";
  EXPECT_THAT(notices(), IsEmpty());
}

}  // namespace
}  // namespace clbench::fleet
