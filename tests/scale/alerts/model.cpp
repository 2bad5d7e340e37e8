#include "tests/scale/alerts/model.h"

#include <cmath>
#include <numbers>

#include "client/analysis/signals.h"
#include "client/history/packing.h"
#include "tests/scale/alerts/recording.h"

namespace clbench::simulation {

double Random::uniform() { return (static_cast<double>(engine_() >> 11) + 0.5) * 0x1p-53; }

double Random::normal() {
  const double radius = std::sqrt(-2 * std::log(uniform()));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

double Random::heavy_tailed(int dof) {
  double squares = 0;
  for (int i = 0; i < dof; ++i) squares += std::pow(normal(), 2);
  return normal() * std::sqrt((dof - 2) / squares);
}

std::vector<Benchmark> default_run() {
  const Recording recording = read_recording("h200-a");
  const auto runs = static_cast<double>(recording.size());
  std::vector<Benchmark> benchmarks;
  for (const v1::BenchmarkResult& result : recording.front().benchmarks()) {
    Benchmark& benchmark = benchmarks.emplace_back(
        Benchmark{result.name(), std::make_shared<history::Layout>(history::to_layout(result))});
    for (int i = 0; i < result.measurements_size(); ++i) {
      const history::Column& column = (*benchmark.layout)[i];
      const double first = analysis::score_of(column, result.measurements(i).value());
      double sum = 0;
      double squares = 0;
      for (const v1::Device& run : recording) {
        const double value = find_result(run, result.name())->measurements().at(i).value();
        const double offset = analysis::score_of(column, value) - first;
        if (std::isnan(offset)) continue;
        sum += offset;
        squares += offset * offset;
      }
      benchmark.values.push_back(
          std::isnan(first) ? 0 : analysis::value_of(column, first + sum / runs));
      benchmark.spreads.push_back(
          std::sqrt(std::max(0.0, squares - sum * sum / runs) / (runs - 1)));
    }
  }
  return benchmarks;
}

bool crosses_the_link(const std::string& benchmark, const std::string& unit, const Labels& labels) {
  return benchmark == "transfer" && unit == "B/s" &&
         !(labels.contains("direction") && labels.at("direction") == "d2d");
}

double worsened(const history::Column& column, double value, double loss) {
  const double score = analysis::score_of(column, value);
  return std::isnan(score) ? value : analysis::value_of(column, score - loss);
}

}  // namespace clbench::simulation
