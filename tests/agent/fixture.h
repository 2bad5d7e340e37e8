#pragma once

#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>

#include <optional>
#include <string>
#include <vector>

#include "tests/agent/caller/caller.h"
#include "tests/rig/fake_drivers.h"
#include "tests/rig/rig.h"

namespace clbench::test {

// A message from protobuf's text format.
template <typename Message>
Message proto(const std::string& text) {
  Message message;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message)) << text;
  return message;
}

// The message of what `action` throws.
inline std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "nothing was thrown";
}

inline std::vector<v1::Status> statuses(const v1::Device& device) {
  std::vector<v1::Status> found;
  for (const v1::BenchmarkResult& result : device.benchmarks()) found.push_back(result.status());
  return found;
}

// A real agent with one scripted driver, "a", that has one device.
class AgentTest : public testing::Test {
 protected:
  AgentTest() { drivers.add("a", {fake_device("Alpha", "0000:01:00.0")}); }

  void start(const Arguments& arguments = {}, const Environment& more = {}) {
    agent.emplace(with(drivers.environment(), more), arguments);
    caller.emplace(agent->address());
  }

  void restart() {
    agent->restart();
    caller.emplace(agent->address());
  }

  v1::Host run(const std::string& options = "") const {
    return caller->run(proto<v1::RunOptions>(options));
  }

  Caller::Events stream(const std::string& request, const Caller::Until& until = {}) const {
    return caller->stream(proto<v1::RunRequest>(request), until);
  }

  // Starts a run, and drops its stream at the first event.
  v1::RunResponse begin(const std::string& id) const {
    return stream("run_id: '" + id + "'", [](const v1::RunResponse&) { return true; }).front();
  }

  v1::Host finish(const std::string& id) const {
    return stream("run_id: '" + id + "'").back().finished().host();
  }

  // Makes `transfer` yield a figure, note its worker's id and then wait for release().
  void hold_transfer() const {
    drivers.script("a", "transfer", {"measure", "append held $PID", "await release"});
  }
  pid_t held_worker() const {
    EXPECT_TRUE(eventually([&] { return !drivers.lines("held").empty(); }));
    return std::stoi(drivers.lines("held").at(0));
  }
  void release() const { drivers.folder().write("release", ""); }

  FakeDrivers drivers;
  std::optional<Agent> agent;
  std::optional<Caller> caller;
};

}  // namespace clbench::test
