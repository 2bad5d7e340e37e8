#include "client/inventory/inventory.h"

#include <gmock/gmock.h>

#include <random>

#include "common/text/text.h"
#include "common/text/units.h"
#include "tests/fleet/scripted/usage.h"

namespace clbench::fleet {
namespace {

using namespace std::chrono_literals;
using test::usage_error;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;
using Cases = std::vector<std::pair<std::string, std::string>>;

template <typename Hosts>
std::vector<std::string> names(const Hosts& hosts) {
  std::vector<std::string> list;
  list.reserve(hosts.size());
  for (const HostEntry& host : hosts) list.push_back(host.name);
  return list;
}

Inventory parse(const std::string& text, const std::vector<std::string>& groups = {}) {
  return parse_inventory(text, "lab", groups);
}

constexpr const char* kLab = R"(version = 1
labels = { site = "north" }

[groups.gpu]
hosts = ["lab-[01-03]"]
devices = ["gpu"]
profile = "thorough"
labels = { rack = 4 }

[groups.gpu.expect]
devices = { H200 = 2 }
link_width = 16
floors = [
  { benchmark = "transfer", metric = "bandwidth", labels = { size = "128MiB" }, min = "40 GB/s" },
  { benchmark = "launch", metric = "round_trip", max = "25 us" },
]

[groups.smoke]
hosts = "lab-01, desk"  # Also in gpu.
devices = "cpu"
benchmarks = ["launch"]
profile = "quick"
optional = true

[groups.batch]
hosts = ["node[1-2]", "dns+agents.svc"]
import_only = true

[hosts.lab-03]
address = "[fd00::3]:9700"
muted_until = 2026-03-01
expect.link_width = 8
expect.floors = [{ benchmark = "launch", metric = "round_trip", max = 40e-6 }]
)";

TEST(Address, HasOneSpellingForEachHost) {
  for (const auto& [text, canonical] : Cases{{" Lab-03 ", "lab-03:9631"},
                                             {"10.0.0.3:80", "10.0.0.3:80"},
                                             {"FD00:0::0:3", "[fd00::3]:9631"},
                                             {"[::1]:9700", "[::1]:9700"},
                                             {"[fe80::1%Eth0]", "[fe80::1%Eth0]:9631"},
                                             {"unix:///run/a.sock", "unix:/run/a.sock"}}) {
    EXPECT_EQ(parse_address(text, 9631).text(), canonical);
  }
}

TEST(Address, KnowsWhatStaysOnThisMachine) {
  for (const char* text : {"localhost", "127.9.9.9", "::1", "::ffff:127.0.0.1", "unix:/a"}) {
    EXPECT_TRUE(is_loopback(parse_address(text, 1))) << text;
  }
  for (const char* text : {"0.0.0.0", "::", "127.example", "localhost.example", "128.0.0.1"}) {
    EXPECT_FALSE(is_loopback(parse_address(text, 1))) << text;
  }
}

TEST(Hosts, ExpandsRangesAndKeepsTheirZeros) {
  EXPECT_THAT(expand_ranges("lab-[08-10,7]"), ElementsAre("lab-08", "lab-09", "lab-10", "lab-7"));
  EXPECT_THAT(expand_ranges("r[1-2]n[9-10]"), ElementsAre("r1n9", "r1n10", "r2n9", "r2n10"));
  EXPECT_THAT(expand_ranges("[::1]:[80-81]"), ElementsAre("[::1]:80", "[::1]:81"));
}

TEST(Hosts, AreNamedAsGivenWithAnyPortButTheDefault) {
  const auto hosts = parse_hosts("a:9631, a:9700,b[1, 2]\tgpu = 10.0.0.3,::1,dns+svc:80,");
  EXPECT_THAT(names(hosts), ElementsAre("a", "a:9700", "b1", "b2", "gpu", "::1", "dns+svc:80"));
  EXPECT_FALSE(hosts[4].named_by_agent);
  EXPECT_TRUE(hosts[5].named_by_agent);
  EXPECT_TRUE(hosts[6].is_service);
}

TEST(Hosts, PairARangeOfNamesWithARangeOfAddresses) {
  const auto hosts = parse_hosts("lab-[01-02]=10.0.0.[11-12]");
  EXPECT_THAT(names(hosts), ElementsAre("lab-01", "lab-02"));
  EXPECT_EQ(hosts[1].address.host, "10.0.0.12");
}

TEST(Hosts, AMistakeNamesItsCause) {
  for (const auto& [text, cause] : Cases{{"lab-[12-01]", "runs backwards"},
                                         {"lab-[01-12", "has no ']'"},
                                         {"lab-[a-c]", "holds numbers"},
                                         {"lab-[]", "holds numbers"},
                                         {"lab-[0-999999999]", "limit of 10000"},
                                         {"r[1-101]n[1-100]", "limit of 10000"},
                                         {"a[1-6000],b[1-6000]", "limit of 10000"},
                                         {"lab:65536", "port"},
                                         {"lab:0", "port"},
                                         {"lab:", "port"},
                                         {":80", "host is missing"},
                                         {"http://lab", "not a URL"},
                                         {"10.0.0.010", "leading zeros"},
                                         {"a:b:c", "IPv6"},
                                         {"user@lab", "only letters"},
                                         {"a[1-2]=b", "2 names cannot pair with 1"},
                                         {"a/b=c", "NAME=HOST"}}) {
    EXPECT_THAT(usage_error([&list = text] { parse_hosts(list); }), HasSubstr(cause)) << text;
  }
}

TEST(Hosts, ThroughSshAreNamedAsTheirAgentsWouldBe) {
  const auto hosts =
      parse_hosts("ssh://lab-[1-2]/ ssh://ada%40uni@GPU:22 ssh://a:2222 b=ssh://[FD00:0::3]:22");
  EXPECT_THAT(names(hosts), ElementsAre("lab-1", "lab-2", "gpu", "a:2222", "b"));
  EXPECT_THAT(collect(hosts, [](const HostEntry& host) { return host.address.text(); }),
              ElementsAre("ssh://lab-1", "ssh://lab-2", "ssh://ada%40uni@GPU:22", "ssh://a:2222",
                          "ssh://[fd00::3]:22"));
  EXPECT_EQ(hosts[2].address.user, "ada@uni");
  EXPECT_TRUE(parse_hosts("ssh://10.0.0.3").at(0).named_by_agent);
}

TEST(Hosts, ThroughSshHoldNothingThatAShellOrSshWouldObey) {
  for (const char* text : {"ssh://-oProxyCommand=x", "ssh://-v", "ssh://-v@lab", "ssh://$(x)",
                           "ssh://`x`@lab", "ssh://a'b@lab", "ssh://a%20b@lab", "ssh://a%0a@lab",
                           "ssh://%2dv", "ssh://lab|x", "ssh://", "ssh://@lab", "ssh://lab:",
                           "ssh://lab:0", "ssh://lab:65536", "ssh://lab/path", "dns+ssh://lab"}) {
    EXPECT_THAT(usage_error([&] { parse_hosts(text); }),
                testing::ContainsRegex("not an address|takes a DNS name"))
        << text;
  }
  EXPECT_THAT(usage_error([] { parse_hosts("ssh://ada:secret@lab"); }),
              AllOf(HasSubstr("no password"), testing::Not(HasSubstr("secret"))));
  EXPECT_THAT(usage_error([] { parse_address("ssh://lab", 1); }), HasSubstr("not a URL"));
}

TEST(Inventory, ANameAloneMeansTheHostThatIsListedThroughSsh) {
  const Inventory inventory = parse(
      "[groups.a]\nhosts = 'lab-01'\n[groups.b]\nhosts = 'ssh://lab-01'\n"
      "[hosts.desk]\naddress = 'ssh://ada@10.0.0.9'\n");
  ASSERT_THAT(names(inventory.hosts), testing::UnorderedElementsAre("lab-01", "desk"));
  EXPECT_EQ(inventory.find("lab-01")->address.text(), "ssh://lab-01");
  EXPECT_EQ(inventory.find("desk")->address.text(), "ssh://ada@10.0.0.9");
}

TEST(Hosts, AnyRangeGivesEachOfItsNumbersOnce) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const std::size_t low = random() % 2000;
    const std::size_t count = 1 + random() % 40;
    const std::string first = std::string(random() % 3, '0') + std::to_string(low);
    const auto hosts = expand_ranges("n[" + first + "-" + std::to_string(low + count - 1) + "]");
    ASSERT_EQ(hosts.size(), count);
    EXPECT_EQ(hosts.front(), "n" + first);
    for (std::size_t i = 0; i < count; ++i) EXPECT_EQ(std::stoul(hosts[i].substr(1)), low + i);
  }
}

TEST(Quantity, IsReadIntoBaseUnits) {
  EXPECT_EQ(parse_figure("1.5 GiB/s")->value, 1.5 * (1 << 30));
  EXPECT_DOUBLE_EQ(parse_figure("25µs")->value, 25e-6);
  EXPECT_EQ(parse_figure("60 TFLOP/s")->unit, "FLOP/s");
  EXPECT_EQ(parse_figure("80 k/s")->unit, "1/s");
  EXPECT_EQ(parse_figure("50%")->value, 0.5);
  for (const char* text : {"40 Gb/s", "1,5 GB/s", "inf", "fast", ""}) {
    EXPECT_FALSE(parse_figure(text)) << text;
  }
}

TEST(Inventory, KeepsTheFilesOrderAndEachHostOnce) {
  const Inventory lab = parse(kLab);
  EXPECT_THAT(names(lab.hosts),
              ElementsAre("lab-01", "lab-02", "lab-03", "desk", "node1", "node2"));
  EXPECT_THAT(names(lab.services), ElementsAre("dns+agents.svc"));
  EXPECT_THAT(lab.groups, ElementsAre("gpu", "smoke", "batch"));
  EXPECT_TRUE(lab.find("node2")->import_only);
  EXPECT_TRUE(lab.find("desk")->optional);
  EXPECT_EQ(lab.find("lab-04"), nullptr);
}

TEST(Inventory, GivesAHostItsGroupsSettings) {
  const InventoryHost host = *parse(kLab).find("lab-02");
  EXPECT_EQ(host.labels, (Labels{{"rack", "4"}, {"site", "north"}}));
  EXPECT_EQ(host.profile, v1::PROFILE_THOROUGH);
  EXPECT_THAT(host.expect.devices, ElementsAre(ExpectedDevices{"H200", 2}));
  EXPECT_EQ(host.expect.link_width, 16U);
  EXPECT_EQ(host.expect.floors.at(0),
            (Floor{"transfer", "bandwidth", {{"size", "134217728"}}, "", 40e9, {}, "B/s"}));
  EXPECT_FALSE(host.optional || host.import_only || host.muted_until);
}

TEST(Inventory, AHostsOwnTableOverridesItsGroup) {
  const InventoryHost host = *parse(kLab).find("lab-03");
  EXPECT_EQ(host.address.text(), "[fd00::3]:9700");
  EXPECT_EQ(host.expect.link_width, 8U);
  ASSERT_EQ(host.expect.floors.size(), 2U);
  EXPECT_EQ(host.expect.floors[1].max, 40e-6);
  const std::chrono::sys_days march = 2026y / 3 / 1;
  EXPECT_TRUE(host.is_muted(march - 1s));
  EXPECT_FALSE(host.is_muted(march));
}

TEST(Inventory, OnlyTheChosenGroupsSayWhatToMeasure) {
  const InventoryHost both = *parse(kLab).find("lab-01");
  EXPECT_THAT(both.devices, ElementsAre("gpu", "cpu"));
  EXPECT_EQ(both.profile, v1::PROFILE_THOROUGH);
  const Inventory smoke = parse(kLab, {"smoke"});
  EXPECT_THAT(names(smoke.hosts), ElementsAre("lab-01", "desk"));
  EXPECT_THAT(smoke.hosts[0].devices, ElementsAre("cpu"));
  EXPECT_EQ(smoke.hosts[0].profile, v1::PROFILE_QUICK);
  EXPECT_EQ(smoke.hosts[0].expect.link_width, 16U);
  EXPECT_THAT(parse(kLab, {"gpu"}).hosts[0].benchmarks, IsEmpty());
  EXPECT_THAT(usage_error([] { parse(kLab, {"gpus"}); }), HasSubstr("did you mean 'gpu'?"));
}

TEST(Inventory, ReadsDatesInEveryFormOfToml) {
  const auto until = [](const std::string& date) {
    return parse("hosts = ['a']\nmuted_until = " + date).hosts[0].muted_until;
  };
  EXPECT_EQ(until("'2026-03-01'"), until("2026-03-01"));
  EXPECT_EQ(until("2026-03-01T02:00:00+02:00"), until("2026-03-01"));
  EXPECT_GT(until("9999-12-31"), until("2100-01-01"));
}

TEST(Inventory, APlainListMayHoldAnyFormOfHost) {
  EXPECT_THAT(
      names(parse("[::1]:9700\n# x = 'y'\n\n  A[1-2] # two\na1\ngpu=[fd00::3]\n\"b,c\"").hosts),
      ElementsAre("[::1]:9700", "a1", "a2", "gpu", "b", "c"));
}

TEST(Inventory, ReadsUtf16AndWindowsText) {
  std::string utf16 = "\xFF\xFE";
  for (const char letter : std::string(kLab)) utf16 += {letter, '\0'};
  EXPECT_EQ(parse(utf16), parse(kLab));
  EXPECT_EQ(parse("hosts = ['a']\nlabels.site = 'Z\xFCrich'").hosts[0].labels.at("site"), "Zürich");
}

TEST(Inventory, AMistakeGetsFileLineAndCause) {
  const std::string floor = "expect.floors = [{ benchmark = 'a', metric = 'b', ";
  for (const auto& [line, cause] : Cases{{"profil = 'quick'", "did you mean 'profile'?"},
                                         {"profile = 'fast'", "quick, standard or thorough"},
                                         {"profile = quick", "Error while parsing"},
                                         {"optional = 'yes'", "true or false"},
                                         {"devices = [1]", "text in quotes"},
                                         {"muted_until = '01/02/2026'", "year first"},
                                         {"muted_until = '2026-02-30'", "year first"},
                                         {"expect.link_width = 'x16'", "whole number"},
                                         {"expect.width = 16", "the keys are devices, driver"},
                                         {floor + "min = '40 Gb/s' }]", "such as \"40 GB/s\""},
                                         {floor + "min = 2, max = 1 }]", "min above its max"},
                                         {floor + "min = nan }]", "must be a number"},
                                         {floor + "device = 'c' }]", "a min or a max"},
                                         {floor + "labels.size = 'big' }]", "big"},
                                         {"[groups.empty]", "needs a list of hosts"},
                                         {"[hosts.'b[2-1]']", "runs backwards"},
                                         {"[group.b]", "did you mean 'groups'?"},
                                         {std::string(5000, '.'), "too many parts"}}) {
    EXPECT_THAT(usage_error([&text = line] { parse("[groups.a]\r\nhosts = ['a']\r\n" + text); }),
                AllOf(StartsWith("lab:3: "), HasSubstr(cause)));
  }
  for (const auto& [text, start] :
       Cases{{"a\n\nb:x\n", "lab:3: 'b:x' is not an address"},
             {"hosts = [\n'a',\n'b:x']", "lab:3: 'b:x'"},
             {"a=10.0.0.1\na=10.0.0.2", "lab:2: the name a is given to both"},
             {"a[1-6000]\nb[1-6000]", "lab:2: more than the limit"},
             {"version = 2\nhosts = ['a']", "lab:1: 'version' must be 1"},
             {"groups.a = { hosts = 'h', labels.x = 1 }\ngroups.b = { hosts = 'h', labels.x = 2 }",
              "lab:2: the group 'b' and another group of h disagree on the label 'x'"},
             {"# nothing yet\n", "lab lists no hosts"}}) {
    EXPECT_THAT(usage_error([&file = text] { parse(file); }), StartsWith(start));
  }
}

TEST(Inventory, ForgottenQuotesInATomlFileAreNotReadAsAName) {
  EXPECT_THAT(usage_error([] { parse_inventory("hosts = lab-01", "lab.toml"); }),
              StartsWith("lab.toml:1: "));
}

TEST(Inventory, MeansTheSameHoweverItIsSaved) {
  std::mt19937 random(2);
  const auto pick = [&](std::vector<std::string> choices) {
    return choices[random() % choices.size()];
  };
  for (const std::string clean : {kLab, "lab-[01-03]\n[::1]:9700\ndesk=10.0.0.9\nLAB-02\n"}) {
    for (int trial = 0; trial < 40; ++trial) {
      const std::string end = pick({"\n", "\r\n", "\r"});
      std::string messy = pick({"", "\xEF\xBB\xBF"});
      for (const std::string& line : split(clean, '\n')) {
        messy += pick({"", end, "# [a] = \"note\"" + end}) + pick({"", " ", "\t", "\u00A0"}) +
                 line + pick({"", "  ", " # why"}) + end;
      }
      EXPECT_EQ(parse(messy), parse(clean)) << messy;
    }
  }
}

TEST(Inventory, ADamagedFileIsReadOrRejectedByName) {
  std::mt19937 random(3);
  const std::string letters = "[]=\"',.:-#{}\n 019az\x1B\xFF";
  for (int trial = 0; trial < 500; ++trial) {
    std::string text = trial % 2 == 0 ? kLab : "lab-[01-03]:80\n[::1]:9700\ndesk=10.0.0.9\n";
    for (int edit = 0; edit < 2; ++edit) {
      text.replace(random() % text.size(), random() % 3, 1, letters[random() % letters.size()]);
    }
    const std::string message = usage_error([&] { parse(text); });
    EXPECT_THAT(message, testing::AnyOf("(no error)", StartsWith("lab")));
    EXPECT_EQ(message, clean_text(message));
  }
}

}  // namespace
}  // namespace clbench::fleet
