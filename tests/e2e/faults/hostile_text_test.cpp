// Text and settings that a driver brings into the process must not reach the output's syntax.
#include "common/text/text.h"
#include "tests/e2e/faults/faulty_host.h"

namespace clbench::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

TEST(ChattyDriver, DoesNotReachTheResults) {
  for (const char* fault : {"print:clGetPlatformIDs", "print:clBuildProgram"}) {
    SCOPED_TRACE(fault);
    FaultyHost host(fault);
    const Reported run = host.run({"timing"});
    EXPECT_EQ(run.status, 0);
    EXPECT_EQ(run.benchmark("timing", "faulty").status(), v1::STATUS_OK);
    EXPECT_THAT(host.agent.process().out(), Not(HasSubstr("chatter")));
    const Outcome local = Client(host.files.environment())
                              .run({"run", "timing", "--profile", "quick", "--size", "1MiB"});
    EXPECT_EQ(local.status, 0);
    EXPECT_THAT(local.out, Not(HasSubstr("chatter")));
    EXPECT_THAT(local.err, Not(HasSubstr("\x1b")));
    host.expect_survived(run);
  }
}

// A formula, markup of three kinds, a terminal's escapes, a line break, a direction override and
// invalid UTF-8.
constexpr const char* kHostileName =
    "=1+1 simulated <script>x</script> ]]> &x; \"q\",|*b*[l](u) \x1b[2J\x07\r\nNEXT \xe2\x80\xae"
    "\xff\xc0";

// Whether each line is valid UTF-8 without control characters.
bool is_plain(const std::string& text) {
  return std::ranges::all_of(split(text, '\n'), [](std::string_view line) {
    if (line.ends_with('\r')) line.remove_suffix(1);
    return clean_text(line) == line;
  });
}

TEST(HostileName, StaysHarmlessTextInEveryFormat) {
  // It has a finding, so that its name also stands in those.
  const SimulatedHost host({{.fault = "early-finish", .name = kHostileName}, {}});
  const Client client(host.environment());
  const Reported run = run_json(client, {"run", "timing", "--profile", "quick"});
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.host().devices(0).name(), clean_text(kHostileName));
  EXPECT_THAT(run.host().devices(0).id(), testing::MatchesRegex("[a-z0-9-]+"));

  const std::map<std::string, testing::Matcher<std::string>> formats = {
      {"table", HasSubstr("=1+1 simulated")},
      {"json", HasSubstr("=1+1 simulated")},
      {"csv",
       AllOf(HasSubstr("'=1+1"), HasSubstr("\"\"q\"\""), Not(ContainsRegex("(^|[,\n])\"?=1")))},
      {"markdown", AllOf(HasSubstr("1+1 simulated"), Not(ContainsRegex("[^\\]<script>x")),
                         Not(HasSubstr(",|")), Not(HasSubstr("[l](u)")))},
      {"html", AllOf(HasSubstr("1+1 simulated"), Not(HasSubstr("<script>x")))}};
  for (const auto& [format, harmless] : formats) {
    SCOPED_TRACE(format);
    const Outcome printed =
        client.run({"run", "timing", "--profile", "quick", "--size", "1MiB", "--format", format});
    EXPECT_EQ(printed.status, 0) << printed.err;
    EXPECT_THAT(printed.out, AllOf(harmless, Not(HasSubstr("\nNEXT"))));
    EXPECT_TRUE(is_plain(printed.err));
    // The page's own style and script may hold tabs.
    EXPECT_TRUE(format == "html" ? printed.out.find_first_of("\x1b\x07\xff") == std::string::npos
                                 : is_plain(printed.out));
  }
  for (const char* command : {"devices", "doctor", "latest"}) {
    const Outcome printed = client.run({command});
    EXPECT_THAT(printed.out, HasSubstr("<script>x</script>")) << command;
    EXPECT_TRUE(is_plain(printed.out + printed.err)) << command;
  }
}

TEST(HostileName, StaysHarmlessTextInAlerts) {
  const SimulatedHost host({{.fault = "crash:clBuildProgram", .name = kHostileName}, {}});
  const Client client(host.environment());
  EXPECT_EQ(client.run({"run", "timing", "--profile", "quick"}).status, 1);
  const Outcome junit = client.run({"check", "--format", "junit"});
  EXPECT_EQ(junit.status, 3) << junit.err;
  EXPECT_THAT(junit.out, AllOf(HasSubstr("<failure"), Not(HasSubstr("<script>")),
                               Not(HasSubstr("&x;")), Not(HasSubstr("]]>"))));
  EXPECT_TRUE(is_plain(junit.out + client.run({"check"}).out));
}

TEST(DecimalComma, ChangesNoOutput) {
  const TempFolder locales;
  const Outcome made =
      run({"sh", "-c", "localedef -i de_DE -f UTF-8 \"$0\"", locales / "de_DE.UTF-8"});
  if (made.status != 0) GTEST_SKIP() << "localedef cannot make a German locale: " << made.err;
  // glibc leaks its copy of LOCPATH when one of libcurl's libraries makes a locale.
  const std::string leaks = locales.write("leaks", "leak:argz_add_sep\n");
  const Environment german = {{"LOCPATH", locales.path()},
                              {"LC_ALL", "de_DE.UTF-8"},
                              {"LSAN_OPTIONS", "print_suppressions=0:suppressions=" + leaks}};
  ASSERT_EQ(run({"locale", "decimal_point"}, german).out, ",\n");

  // The first driver also switches its whole process to that locale, as some do.
  const SimulatedHost host({SimulatedDriver{.model = "rv730", .fault = "set-locale"}});
  const Client client(with(host.environment(), german));
  const Arguments command = {"run",       "launch", "memory", "compute",
                             "--profile", "quick",  "--size", "4MiB"};
  const Reported reported = run_json(client, command);
  EXPECT_EQ(reported.status, 0);
  EXPECT_NEAR(largest(reported.benchmark("launch"), "work_item_rate").value(), 7.5e8, 1e8);
  EXPECT_THAT(reported.benchmark("launch").findings().at(0).message(),
              ContainsRegex("[0-9]\\.[0-9]+ GB/s"));
  EXPECT_THAT(client.run({"latest"}).out,
              AllOf(ContainsRegex("[0-9]\\.[0-9]"), Not(ContainsRegex("[0-9],[0-9]"))));
  EXPECT_THAT(client.run({"latest", "--format", "csv"}).out, ContainsRegex(",[0-9]+\\.[0-9]+"));
}

}  // namespace
}  // namespace clbench::test
