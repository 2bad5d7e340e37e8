// A simulated device: a default run's series, each with the level and spread of a recorded H200's.
#pragma once

#include <memory>
#include <random>
#include <string>
#include <vector>

#include "client/history/tracks.h"

namespace clbench::simulation {

// The engine's output is fixed by the standard and the distributions' is not, so these are our own.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  // Above 0 and below 1.
  double uniform();
  double normal();
  // Student's t, scaled to a variance of 1.
  double heavy_tailed(int dof);
  std::size_t below(std::size_t count) { return engine_() % count; }

 private:
  std::mt19937_64 engine_;
};

struct Benchmark {
  std::string name;
  std::shared_ptr<const history::Layout> layout;
  // One for each column.
  std::vector<double> values;
  std::vector<double> spreads;
};

std::vector<Benchmark> default_run();

// Whether it is a rate that a narrower link would lower.
bool crosses_the_link(const std::string& benchmark, const std::string& unit, const Labels& labels);

// `value` made worse by `loss`, or better if that is negative, on the scale of scores.
double worsened(const history::Column& column, double value, double loss);

}  // namespace clbench::simulation
