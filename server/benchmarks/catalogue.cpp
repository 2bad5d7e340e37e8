#include "server/benchmarks/catalogue.h"

namespace clbench {

std::vector<Benchmark> catalogue() {
  return {transfer_benchmark(), overlap_benchmark(), map_benchmark(),    launch_benchmark(),
          timing_benchmark(),   memory_benchmark(),  compute_benchmark()};
}

v1::BenchmarkInfo describe(const Benchmark& benchmark) {
  v1::BenchmarkInfo info;
  info.set_name(benchmark.name);
  info.set_summary(benchmark.summary);
  info.set_method_version(benchmark.method_version);
  for (const Metric& metric : benchmark.metrics) {
    v1::MetricInfo& entry = *info.add_metrics();
    entry.set_name(metric.name);
    entry.set_unit(metric.unit);
    entry.set_better(metric.better);
    entry.set_summary(metric.summary);
  }
  for (const auto& [name, values] : benchmark.labels) {
    v1::LabelInfo& entry = *info.add_labels();
    entry.set_name(name);
    entry.mutable_values()->Assign(values.begin(), values.end());
  }
  return info;
}

}  // namespace clbench
