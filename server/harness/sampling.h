#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/harness/bench.h"
#include "server/harness/stopping.h"

namespace clbench {

// A figure's metric and labels, as progress and errors name it.
std::string describe(const Figure& figure);

// The floor that is_tight() is to use.
double tolerance_floor(const Metric& metric);

// The samples that one trial has given so far.
struct Sampling {
  struct Record {
    std::vector<double> values;
    Variant details;
    std::vector<v1::Timeline> timelines;
  };

  explicit Sampling(const Trial& wanted);

  void take();

  bool has_headline() const;
  // Tight if all of its figures are, and rough if the first is. A trial that has failed holds
  // nobody up.
  Precision precision(double tolerance) const;
  // What the neediest of its headlines asks for.
  std::size_t further_samples(const NarrowingRule& rule) const;
  // Of one sample, with its checks.
  Seconds cost() const;

  const Trial* trial;
  std::string name;
  // One for each figure.
  std::vector<Record> records;
  std::optional<Fault> fault;
  Seconds spent{0};
};

}  // namespace clbench
