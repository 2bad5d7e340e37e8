// What changed across a fleet, on one screen.
#pragma once

#include <vector>

#include "client/compare/movement.h"
#include "client/render/document.h"
#include "client/render/rows.h"

namespace clbench::render {

// Everything that is known of a comparison.
struct Compared {
  const std::vector<compare::Input>& inputs;
  const compare::Comparison& comparison;
  // With its pairs in the same order.
  const v1::CompareReport& report;
  // One for each pair, or none if the comparison is to have no summary.
  std::vector<compare::Movement> movements;
};

// Whether several devices are followed from one input to another, which calls for a summary.
bool spans_devices(const compare::Comparison& comparison);

// Whether so few hosts are compared that each device's own table is wanted too.
bool is_of_one_host(const compare::Comparison& comparison);

// "previous (night-28), 2026-01-31 02:00 UTC".
std::string input_words(const compare::Input& input);

// One of the later inputs against the first. kHeadlines cuts long lists short.
Document comparison_summary(const Compared& compared, std::size_t input, Detail detail);

// The title, any summary, and the devices' own tables where they are wanted.
Document comparison_document(const Compared& compared, Detail detail);

}  // namespace clbench::render
