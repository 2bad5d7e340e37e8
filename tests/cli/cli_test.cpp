#include <gmock/gmock.h>

#include <random>

#include "client/cli/command.h"
#include "client/cli/config.h"
#include "client/cli/results.h"
#include "client/cli/run_options.h"
#include "client/cli/trace_file.h"
#include "common/model/labels.h"
#include "common/os/files.h"
#include "tests/render/samples.h"
#include "tests/support/process.h"

namespace clbench::cli {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

template <typename Action>
std::string refusal(const Action& action) {
  try {
    action();
  } catch (const UsageError& error) {
    return error.what();
  }
  return "no error";
}

class Parser : public testing::Test {
 protected:
  Parser() {
    root_.option("--host", "HOST", hosts_, "");
    root_.add("run", "")
        .option("NAME", "", names_, "")
        .option("--size", "SIZE", size_, "")
        .action({}, succeed);
    root_.add("baseline", "").add("set", "").action({}, succeed);
  }
  static ExitStatus succeed(Invocation& /*call*/) { return ExitStatus::kOk; }
  std::string error(const std::vector<std::string>& words) {
    return refusal([&] { root_.parse(words); });
  }

  std::vector<std::string> hosts_;
  std::vector<std::string> names_;
  std::string size_;
  Command root_{"program", ""};
};

TEST_F(Parser, TakesOptionsOnEitherSideOfTheCommand) {
  const Command* command =
      root_.parse({"--host", "[::1]", "--size", "4K", "run", "map", "--host", "a-[1,3]", "launch"});
  EXPECT_EQ(command->path(), "run");
  EXPECT_THAT(hosts_, ElementsAre("[::1]", "a-[1,3]"));
  EXPECT_THAT(names_, ElementsAre("map", "launch"));
  EXPECT_EQ(size_, "4K");
}

TEST_F(Parser, TakesAValueThatIsACommandsName) {
  EXPECT_EQ(root_.parse({"--host", "run", "baseline", "set"})->path(), "baseline set");
  EXPECT_EQ(root_.parse({"run", "baseline"})->path(), "run");
  EXPECT_THAT(names_, ElementsAre("baseline"));
}

TEST_F(Parser, NamesTheCauseOfAMistake) {
  EXPECT_THAT(error({"rnu"}), HasSubstr("unknown command 'rnu': did you mean 'run'?"));
  EXPECT_THAT(error({"rnu", "--size", "4K"}), HasSubstr("unknown command 'rnu'"));
  EXPECT_THAT(error({"baseline", "sett"}), HasSubstr("did you mean 'set'?"));
  EXPECT_THAT(error({"baseline"}), HasSubstr("baseline needs a command"));
  EXPECT_THAT(error({"run", "--szie=4"}), HasSubstr("did you mean '--size'?"));
  EXPECT_THAT(error({"run", "--host", ""}), HasSubstr("--host: the value is empty"));
  EXPECT_THAT(error({"run", "--size"}), HasSubstr("--size"));
}

TEST(Config, ReadsAFileAsWindowsSavesIt) {
  const Options options = parse_config(
      "\xEF\xBB\xBF# lab\r\nhost = 'lab-[01-02]'\r\ntls-dir = \"tls\"\r\ndb = '/var/h.db'\r\n",
      "/etc/clbench/client.toml");
  EXPECT_THAT(options.hosts, ElementsAre("lab-[01-02]"));
  EXPECT_EQ(options.tls_dir, "/etc/clbench/tls");
  EXPECT_EQ(options.db, "/var/h.db");
}

TEST(Config, NamesTheFileLineAndCauseOfAMistake) {
  const auto error = [](const std::string& line) {
    return refusal([&] { parse_config("tls_dir = 'x'\n" + line, "c.toml"); });
  };
  EXPECT_THAT(error("invetnory = 'x'"),
              StartsWith("c.toml:2: unknown key 'invetnory': did you mean 'inventory'?"));
  EXPECT_THAT(error("no_record = 'yes'"), StartsWith("c.toml:2: no_record takes true or false"));
  EXPECT_THAT(error("timeout = 'soon'"), StartsWith("c.toml:2: 'soon' is not a duration"));
  EXPECT_THAT(error("profile = 'fast'"), StartsWith("c.toml:2: unknown profile"));
  EXPECT_THAT(error("db = "), StartsWith("c.toml:2: "));
  EXPECT_THAT(error("insecure = true"), HasSubstr("contradict"));
}

TEST(Config, SurvivesAnyDamage) {
  std::mt19937 random(5);
  int refused = 0;
  for (int round = 0; round < 1000; ++round) {
    std::string text = "hosts = [\"a\", 'b']\ndb = \"x\"\ninsecure = true\ntimeout = \"5s\"\n";
    for (int n = 0; n < 2; ++n) text[random() % text.size()] = static_cast<char>(random());
    const std::string error = refusal([&] { parse_config(text, "c.toml"); });
    refused += error == "no error" ? 0 : 1;
    ASSERT_THAT(error, testing::AnyOf("no error", StartsWith("c.toml:")));
  }
  EXPECT_GT(refused, 500);
}

TEST(Config, TheCommandLineWinsThenTheFirstFolder) {
  const test::TempFolder folder;
  folder.write("user/client.toml", "format = 'csv'\nprofile = 'quick'");
  folder.write("etc/client.toml",
               "profile = 'thorough'\ndb = '/lab.db'\ninventory = '/lab.toml'\ninsecure = true");
  const std::vector<std::filesystem::path> folders = {folder / "user", folder / "etc"};
  const Options options =
      with_config({.hosts = {"a"}, .format = "json", .tls_dir = "tls"}, folders);
  EXPECT_EQ(options.format, "json");
  EXPECT_EQ(options.profile, "quick");
  EXPECT_EQ(options.db, "/lab.db");
  EXPECT_FALSE(options.insecure);
  EXPECT_THAT(options.inventory, IsEmpty());
  EXPECT_EQ(with_config({.groups = {"gpu"}}, folders).inventory, "/lab.toml");
  EXPECT_THAT(with_config({.local = true}, folders).inventory, IsEmpty());
}

TEST(RunOptions, ComeFromTheWordsAsPeopleTypeThem) {
  const v1::RunOptions options =
      run_options({.benchmarks = {"map,launch", "map"},
                   .where = {"memory=Pinned, size=1MiB", "direction=h2d,"},
                   .timeout = "2m"},
                  {});
  EXPECT_THAT(options.benchmarks(), ElementsAre("map", "launch"));
  EXPECT_EQ(labels_key(sorted(options.where())), "direction=h2d,memory=pinned,size=1048576");
  EXPECT_EQ(options.timeout_seconds(), 120);
  EXPECT_EQ(options.profile(), v1::PROFILE_UNSPECIFIED);
}

TEST(RunOptions, KeepEverySizeOnceWithTheLastWhereOldAgentsLook) {
  const v1::RunOptions options = run_options({.sizes = {"8K", "1M", "8192", "4K"}}, {});
  EXPECT_EQ(options.size(), 4096);
  EXPECT_THAT(options.more_sizes(), ElementsAre(8192, 1 << 20));
  RunArguments many;
  for (int i = 1; i <= 17; ++i) many.sizes.push_back(std::to_string(i) + "M");
  EXPECT_THAT(refusal([&] { run_options(many, {}); }),
              HasSubstr("17 sizes are over the limit of 16"));
}

TEST(RunOptions, NameTheOptionAtFault) {
  const auto error = [](const RunArguments& arguments) {
    return refusal([&] { run_options(arguments, {}); });
  };
  EXPECT_THAT(error({.sizes = {"12 apples"}}), StartsWith("--size: '12 apples' is not a size"));
  EXPECT_THAT(error({.sizes = {"128", "1M"}}),
              HasSubstr("128 B is outside the limits, 4 KiB to 64 GiB"));
  EXPECT_THAT(error({.where = {"pinned"}}), StartsWith("--where: 'pinned' is not LABEL=VALUE"));
  EXPECT_THAT(error({.where = {"a=b,a=c"}}), HasSubstr("cannot be both"));
  EXPECT_THAT(error({.sizes = {"1M"}, .where = {"size=2M"}}), HasSubstr("different sizes"));
  EXPECT_THAT(error({.timeout = "0"}), HasSubstr("--timeout must be longer"));
  EXPECT_THAT(error({.timeout = "2h"}), HasSubstr("limit of 1h"));
}

TEST(ExitStatus, UsageComesBeforeAnAlertAndThatBeforeAFailure) {
  EXPECT_EQ(worse(ExitStatus::kAlert, ExitStatus::kUsage), ExitStatus::kUsage);
  EXPECT_EQ(worse(ExitStatus::kFailed, ExitStatus::kAlert), ExitStatus::kAlert);
  EXPECT_EQ(worse(ExitStatus::kOk, ExitStatus::kFailed), ExitStatus::kFailed);
}

TEST(ExitStatus, IgnoresFindingsUnsupportedVariantsAndABusyDevice) {
  v1::Report report;
  const v1::Measurement good = test::bandwidth("Pinned", 1e9);
  test::add_device(report, "a", "Busy", {}).set_status(v1::STATUS_BUSY);
  EXPECT_EQ(results_status(report), ExitStatus::kFailed) << "nothing was measured";
  v1::BenchmarkResult& result = test::add_device(
      report, "a", "Card", {good, test::without_value(good, v1::STATUS_FAILED, "bad timer")});
  test::add_finding(result, "slow", v1::SEVERITY_WARNING);
  test::add_device(report, "a", "Old", {}).set_status(v1::STATUS_UNSUPPORTED);
  EXPECT_EQ(results_status(report), ExitStatus::kOk);
  for (const v1::Status status : {v1::STATUS_CORRUPT, v1::STATUS_CANCELLED, v1::STATUS_CRASHED}) {
    result.set_status(status);
    EXPECT_EQ(results_status(report), ExitStatus::kFailed);
  }
}

TEST(Output, LeavesAFileAloneUntilThereIsSomethingToWrite) {
  const test::TempFolder folder;
  const std::string file = folder.write("out", "old");
  Output output(file);
  EXPECT_EQ(os::read_file(file, 100), "old");
  output.write("one ");
  output.write("two");
  EXPECT_EQ(os::read_file(file, 100), "one two");
}

TEST(Output, WritesThroughALink) {
  const test::TempFolder folder;
  const std::string file = folder.write("target", "older and longer");
  std::filesystem::create_symlink(file, folder / "link");
  Output(folder / "link").write("new");
  EXPECT_EQ(os::read_file(file, 100), "new");
}

TEST(Trace, HasAFlatLineForEachCallAndTellsOfDroppedOnes) {
  v1::RunResponse::Calls calls;
  calls.set_device_id("d");
  calls.set_benchmark("b");
  calls.mutable_trace()->add_calls()->set_call("clFinish");
  calls.mutable_trace()->set_dropped(3);
  const std::string origin = R"({"host":"h","device_id":"d","benchmark":"b",)";
  EXPECT_THAT(trace_lines("h", calls),
              testing::AllOf(StartsWith(origin + R"("call":"clFinish",)"),
                             testing::EndsWith("}\n" + origin + "\"dropped\":3}\n")));
}

}  // namespace
}  // namespace clbench::cli
