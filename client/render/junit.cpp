#include <map>
#include <pugixml.hpp>
#include <set>
#include <sstream>

#include "client/render/alerts.h"
#include "common/model/results.h"
#include "common/text/text.h"

namespace clbench::render {
namespace {

void set(pugi::xml_node node, const char* name, std::string_view value) {
  node.append_attribute(name) = clean_text(value).c_str();
}

void add_counts(pugi::xml_node node) {
  const auto count = [&](const char* path) {
    return std::to_string(node.select_nodes(path).size());
  };
  set(node, "tests", count(".//testcase"));
  set(node, "failures", count(".//failure"));
  set(node, "errors", "0");
  set(node, "skipped", count(".//skipped"));
}

std::string case_name(const std::string& device_id) {
  return device_id.empty() ? "host" : device_id;
}

}  // namespace

std::string junit(const v1::CheckReport& report) {
  std::map<std::string, pugi::xml_document> cases_by_host;
  const auto add_case = [&](const std::string& host, const std::string& name) {
    const pugi::xml_node test = cases_by_host[host].append_child("testcase");
    set(test, "classname", host);
    set(test, "name", name);
    return test;
  };
  std::set<std::pair<std::string, std::string>> mentioned;
  const auto add = [&](const v1::Alert& alert, const char* outcome) {
    for (const v1::Subject& each : alert.affected())
      mentioned.emplace(each.host(), each.device_id());
    const std::string benchmark = alert.benchmark().empty() ? "" : alert.benchmark() + " ";
    return add_case(alert.host(), case_name(alert.device_id()) + " " + benchmark + alert.kind() +
                                      (alert.kind() == kFinding ? " " + alert.code() : ""))
        .append_child(outcome);
  };

  for (const v1::Alert& alert : report.alerts()) {
    const pugi::xml_node failure = add(alert, "failure");
    set(failure, "type", alert.kind());
    set(failure, "message", alert.message());
    failure.text() =
        clean_text(describe_subject(alert) + ": " + alert.message() + " (alert " + alert.id() + ")")
            .c_str();
  }
  for (const v1::Alert& alert : report.muted())
    set(add(alert, "skipped"), "message", "muted: " + alert.message());
  for (const v1::Alert& alert : report.inconclusive())
    set(add(alert, "skipped"), "message", alert.message());
  for (const v1::Subject& subject : report.checked()) {
    const std::string& host = subject.host();
    if (!mentioned.contains({host, subject.device_id()}) && !mentioned.contains({host, ""}))
      add_case(host, case_name(subject.device_id()));
  }

  pugi::xml_document document;
  const pugi::xml_node declaration = document.append_child(pugi::node_declaration);
  set(declaration, "version", "1.0");
  set(declaration, "encoding", "UTF-8");
  pugi::xml_node suites = document.append_child("testsuites");
  set(suites, "name", "clbench");
  for (const auto& [host, cases] : cases_by_host) {
    pugi::xml_node suite = suites.append_child("testsuite");
    set(suite, "name", host);
    for (const pugi::xml_node test : cases) suite.append_copy(test);
    add_counts(suite);
  }
  add_counts(suites);
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace clbench::render
