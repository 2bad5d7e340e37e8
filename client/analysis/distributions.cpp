#include "client/analysis/distributions.h"

#include <algorithm>
#include <array>
#include <boost/math/distributions/chi_squared.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <vector>

namespace clbench::analysis {
namespace {

// However few series there are, real noise has heavier tails than would justify less.
constexpr double kLeastThreshold = 4.5;
constexpr double kThresholdGrowth = 1.02;
constexpr std::size_t kMostDof = 80;

// A series that only seems quiet is the very one that pooling must catch, so it takes strong
// evidence to exempt it. Exempting one that seems noisy costs no false alert.
constexpr double kTooQuiet = 1e-6;
constexpr double kTooNoisy = 1e-3;

struct Row {
  std::array<double, kThresholdSteps> tails{};
  double least_ratio = 0;
  double most_ratio = 0;
};

Row make_row(double dof) {
  using Policy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  const boost::math::students_t_distribution<double, Policy> student(dof);
  const boost::math::chi_squared_distribution<double, Policy> chi_squared(dof);
  Row row{.least_ratio = quantile(chi_squared, kTooQuiet) / dof,
          .most_ratio = quantile(complement(chi_squared, kTooNoisy)) / dof};
  for (std::size_t step = 0; step < kThresholdSteps; ++step) {
    row.tails[step] = cdf(complement(student, threshold_at(step)));
  }
  return row;
}

const Row& row_for(double dof) {
  static const std::vector<Row> rows = [] {
    std::vector<Row> all;
    for (std::size_t i = 1; i <= kMostDof; ++i) all.push_back(make_row(static_cast<double>(i)));
    return all;
  }();
  return rows[std::clamp<std::size_t>(static_cast<std::size_t>(dof), 1, kMostDof) - 1];
}

}  // namespace

double threshold_at(std::size_t step) {
  return kLeastThreshold * std::pow(kThresholdGrowth, static_cast<double>(step));
}

std::size_t step_below(double threshold) {
  if (std::isnan(threshold) || threshold <= kLeastThreshold) return 0;
  const double step = std::log(threshold / kLeastThreshold) / std::log(kThresholdGrowth);
  return static_cast<std::size_t>(std::min(step, static_cast<double>(kThresholdSteps - 1)));
}

double tail_at(std::size_t step, double dof) { return row_for(dof).tails[step]; }

bool is_plausible_ratio(double ratio, double dof) {
  const Row& row = row_for(dof);
  return ratio >= row.least_ratio && ratio <= row.most_ratio;
}

}  // namespace clbench::analysis
