// A fixture that points a Fleet at scripted agents.
#pragma once

#include <gmock/gmock.h>

#include <cstdlib>

#include "client/fleet/fleet.h"
#include "tests/fleet/scripted/scripted_agent.h"
#include "tests/support/process.h"

namespace clbench::fleet {

class ScriptedFleet : public testing::Test {
 protected:
  ScriptedFleet() {
    ::setenv("XDG_STATE_HOME", (home / "state").c_str(), 1);
    ::setenv("XDG_CONFIG_HOME", (home / "config").c_str(), 1);
    options.tls.insecure = true;
    options.connect_timeout = Seconds(60);
    options.interrupts = &interrupts;
  }

  Fleet fleet(const std::string& hosts) { return {choose_targets({.hosts = {hosts}}), options}; }

  v1::Report run(const std::string& hosts, const RunCallbacks& callbacks = {}) {
    return fleet(hosts).run(new_report(), {}, callbacks);
  }

  // A script for an agent that lists one device under this name.
  static test::ScriptedAgent::Script calls_itself(const std::string& name) {
    v1::ListDevicesResponse response;
    response.mutable_host()->set_name(name);
    response.mutable_host()->add_devices()->set_id("gpu0");
    return [bytes = response.SerializeAsString()](auto&, auto&) { return test::Reply{{bytes}}; };
  }

  test::TempFolder home;
  FleetOptions options;
  std::atomic<int> interrupts = 0;
};

}  // namespace clbench::fleet
