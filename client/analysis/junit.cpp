#include <fmt/format.h>

#include <map>
#include <set>

#include "client/analysis/summary.h"
#include "proto/support/text.h"

namespace clbench::analysis {
namespace {

std::string escaped(std::string_view foreign) {
  std::string text = clean_text(foreign);
  // Valid UTF-8, yet not allowed in XML.
  for (const std::string_view banned : {"\xEF\xBF\xBE", "\xEF\xBF\xBF"}) {
    for (auto at = text.find(banned); at != std::string::npos; at = text.find(banned, at)) {
      text.replace(at, banned.size(), "\xEF\xBF\xBD");
    }
  }
  std::string xml;
  for (const char letter : text) {
    const bool special = std::string_view("<>&\"'").find(letter) != std::string_view::npos;
    xml += special ? fmt::format("&#{};", static_cast<int>(letter)) : std::string(1, letter);
  }
  return xml;
}

struct Suite {
  std::string cases;
  int tests = 0;
  int failures = 0;
  int skipped = 0;

  void add(const std::string& host, const std::string& name, const std::string& body) {
    cases += fmt::format(R"(    <testcase classname="{}" name="{}">{}</testcase>)"
                         "\n",
                         escaped(host), escaped(name), body);
    ++tests;
  }

  std::string counts() const {
    return fmt::format(R"(tests="{}" failures="{}" errors="0" skipped="{}")", tests, failures,
                       skipped);
  }
};

std::string case_name(const std::string& device_id) {
  return device_id.empty() ? "host" : device_id;
}

}  // namespace

std::string junit(const v1::CheckReport& report) {
  std::map<std::string, Suite> suites;
  std::set<std::pair<std::string, std::string>> mentioned;
  const auto add = [&](const v1::Alert& alert, const std::string& body) -> Suite& {
    for (const v1::Subject& each : alert.affected())
      mentioned.emplace(each.host(), each.device_id());
    Suite& suite = suites[alert.host()];
    suite.add(alert.host(),
              fmt::format("{} {}{}{}", case_name(alert.device_id()), alert.benchmark(),
                          alert.benchmark().empty() ? "" : " ", alert.kind()),
              body);
    return suite;
  };
  for (const v1::Alert& alert : report.alerts()) {
    ++add(alert, fmt::format(R"(<failure type="{}" message="{}">{}: {} (alert {})</failure>)",
                             escaped(alert.kind()), escaped(alert.message()),
                             escaped(describe_subject(alert)), escaped(alert.message()),
                             escaped(alert.id())))
          .failures;
  }
  for (const v1::Alert& alert : report.muted()) {
    ++add(alert, fmt::format(R"(<skipped message="muted: {}"/>)", escaped(alert.message())))
          .skipped;
  }
  for (const v1::Alert& alert : report.inconclusive()) {
    ++add(alert, fmt::format(R"(<skipped message="{}"/>)", escaped(alert.message()))).skipped;
  }
  for (const v1::Subject& subject : report.checked()) {
    const std::string& host = subject.host();
    if (mentioned.contains({host, subject.device_id()}) || mentioned.contains({host, ""})) continue;
    suites[host].add(host, case_name(subject.device_id()), "");
  }

  Suite all;
  for (const auto& [host, suite] : suites) {
    all.cases += fmt::format("  <testsuite name=\"{}\" {}>\n{}  </testsuite>\n", escaped(host),
                             suite.counts(), suite.cases);
    all.tests += suite.tests;
    all.failures += suite.failures;
    all.skipped += suite.skipped;
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"clbench\" "
      "{}>\n{}</testsuites>\n",
      all.counts(), all.cases);
}

}  // namespace clbench::analysis
