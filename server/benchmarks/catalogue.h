#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "server/harness/bench.h"

namespace clbench {

class Workspace;

struct Benchmark {
  std::string name;
  std::string summary;
  // Raise it when a change makes earlier figures incomparable.
  std::uint32_t method_version;
  std::vector<Metric> metrics;
  // Each label with its values, or with none if it is a number.
  std::vector<std::pair<std::string, std::vector<std::string>>> labels;
  void (*run)(Bench&, Workspace&);
};

Benchmark transfer_benchmark();
Benchmark overlap_benchmark();
Benchmark map_benchmark();
Benchmark launch_benchmark();
Benchmark timing_benchmark();
Benchmark memory_benchmark();
Benchmark compute_benchmark();

// In the order in which they run.
std::vector<Benchmark> catalogue();

v1::BenchmarkInfo describe(const Benchmark& benchmark);

}  // namespace clbench
