// Simulated nights, put through the product's judgement and its choice of what to measure again.
#pragma once

#include <cstddef>
#include <cstdint>

namespace clbench::simulation {

enum class Noise {
  // Normal in logarithms, with one benchmark result in 1,000 spoiled.
  kPlain,
  // The same, but each single measurement has that chance.
  kSpoiledFigures,
  // Student's t with 5 degrees of freedom in place of the normal distribution.
  kHeavyTails,
};

struct Scenario {
  // All of one model.
  std::size_t devices = 1;
  // Each is a new fleet with 14 nights of history, and one night to judge.
  std::size_t trials = 1;
  Noise noise = Noise::kPlain;
  std::uint64_t seed = 1;
};

// Which of a device's series lose.
enum class Reach {
  // One, drawn from those whose spread is near the one asked for.
  kOneSeries,
  // One that has no labels, and so nothing on its device to pool with.
  kLoneSeries,
  // One, and its other sizes.
  kAllSizes,
};

struct Loss {
  double share = 0;
  // The spread of the series that is drawn is set to exactly this.
  double spread = 0;
  Reach reach = Reach::kOneSeries;
};

struct Tally {
  std::size_t events = 0;
  std::size_t out_of = 0;
  // Before the second measurement.
  std::size_t suspects = 0;

  double rate() const { return static_cast<double>(events) / static_cast<double>(out_of); }
};

// Alerts of any kind, out of device-nights on which nothing is wrong.
Tally false_alerts(const Scenario& scenario);

// Losses that raise an alert on their benchmark in their first night, out of those planted.
Tally detections(const Scenario& scenario, const Loss& loss);

}  // namespace clbench::simulation
