// Simulated nights, put through the product's judgement and its choice of what to measure again.
// docs/alerts.md describes the model.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "tests/scale/alerts/model.h"
#include "tests/scale/alerts/recording.h"

namespace clbench::simulation {

struct Tally {
  std::size_t events = 0;
  std::size_t out_of = 0;

  double rate() const { return static_cast<double>(events) / static_cast<double>(out_of); }
};

struct Scenario {
  // All of one model.
  std::size_t devices = 1;
  std::size_t device_nights = 1;
  // Of the noise's Student's t.
  int dof = 3;
  std::uint64_t seed = 1;
};

// New alerts of any kind, out of judged device-nights on which nothing is wrong.
Tally false_alerts(const std::vector<Benchmark>& run, const Scenario& scenario);

struct Fault {
  const char* name;
  std::function<bool(const std::string& benchmark, const history::Column& column)> hits;
  // The share of its speed that a figure keeps on the fault's first night, second night and so on.
  std::function<double(int night)> keeps;
  int nights_allowed = 1;
  // It begins with a new driver.
  bool upgrade = false;
};
const std::vector<Fault>& faults();
// A new driver that costs nothing, so that whatever is caught in a week is a false alert.
Fault harmless_upgrade();

// Faults that `nightly` catches in time. The nights are the recording's runs in order, beginning
// with each in turn, and a second measurement is the run that follows.
Tally detections(const Recording& recording, const Fault& fault, int healthy_nights);

}  // namespace clbench::simulation
