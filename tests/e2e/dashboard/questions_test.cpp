#include <gmock/gmock.h>

#include "tests/dashboard/sample_lab.h"
#include "tests/dashboard/web.h"

namespace clbench::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

Reply get_as(const Dashboard& dashboard, const std::string& host, const std::string& target = "/") {
  return exchange(dashboard.port(), "GET " + target + " HTTP/1.0\r\nHost: " + host + "\r\n\r\n");
}

TEST(HostHeader, IsRefusedOnLoopbackUnlessTheNameIsAllowed) {
  const Client client;
  const Dashboard plain(client);
  EXPECT_EQ(get_as(plain, plain.address()).status, 200);
  EXPECT_EQ(get_as(plain, "localhost:8080").status, 200);
  EXPECT_EQ(get_as(plain, "dash.example", "/healthz").status, 200);
  EXPECT_EQ(get_as(plain, "localhost\r\nHost: dash.example").status, 400);
  for (const char* target : {"/", "/metrics", "/page/summary", "/api/v1/table"}) {
    const Reply reply = get_as(plain, "dash.example", target);
    EXPECT_EQ(reply.status, 403);
    EXPECT_THAT(reply.body, AllOf(HasSubstr("proxy"), HasSubstr("--allow-host dash.example")));
  }
  EXPECT_EQ(get_as(Dashboard(client, {"--allow-host", "a,dash.example"}), "dash.example").status,
            200);
  client.home().write("config/clbench/client.toml", "allow_hosts = ['dash.example']\n");
  EXPECT_EQ(get_as(Dashboard(client), "dash.example:443").status, 200);
  EXPECT_EQ(client.run({"serve", "--allow-host", "https://dash.example/"}).status, 2);
}

TEST(TableCommand, PrintsEveryFormatAndSaysWhatMatchesNothing) {
  const Client client;
  EXPECT_EQ(client.run({"table"}).status, 2);
  SampleLab{.hosts = 4, .nights = 3}.record(history_of(client));
  for (const char* format : {"table", "json", "csv", "markdown", "html"}) {
    const Outcome outcome = client.run({"table", "--label", "rack=south", "--sort", "round_trip",
                                        "--where", "peak>40TFLOP/s", "--format", format});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out,
                AllOf(HasSubstr("lab-02"), Not(HasSubstr("lab-01")), Not(HasSubstr("lab-04"))));
  }
  const Outcome none = client.run({"table", "--label", "rack=soth"});
  EXPECT_EQ(none.status, 1);
  EXPECT_THAT(none.err, HasSubstr("did you mean 'south'?"));
  EXPECT_EQ(client.run({"table", "--sort", "speed"}).status, 2);
}

TEST(HistoryCommand, EndsAtUntilAndSaysWhichWayIsGood) {
  const Client client;
  SampleLab{.hosts = 1, .nights = 3}.record(history_of(client));
  EXPECT_THAT(client.run({"history", "--metric", "round_trip", "--until", "1d"}).out,
              AllOf(HasSubstr("night-1"), Not(HasSubstr("night-2")), HasSubstr("lower is better")));
  EXPECT_THAT(client.run({"history", "--headlines"}).out,
              AllOf(HasSubstr("round_trip ↓"), HasSubstr("↑ higher is better")));
}

}  // namespace
}  // namespace clbench::test
