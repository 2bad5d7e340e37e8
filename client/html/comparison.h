// The fleet table: a row for each device and a column for each headline figure.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "clbench/v1/result.pb.h"

namespace clbench::html {

struct Column {
  std::string benchmark;
  std::string title;
  std::string unit;
  v1::Better better = v1::BETTER_UNSPECIFIED;
};

// How far a figure lies from the median of its peers: as a share of it, or for a ratio, as the
// difference.
struct Deviation {
  double amount = 0;
  std::size_t peers = 0;
};

struct Cell {
  // Null if the device has no result for the column's benchmark.
  const v1::BenchmarkResult* result = nullptr;
  // Null if that result lacks the column's figure.
  const v1::Measurement* measurement = nullptr;
  // Set on outliers only.
  std::optional<Deviation> deviation;
};

struct Row {
  int host_index = 0;
  const v1::Device* device = nullptr;
  std::vector<Cell> cells;
};

// Points into the report that it was made from.
struct Comparison {
  std::vector<Column> columns;
  std::vector<Row> rows;
};

// Peers are devices of one name that measured the same variant by the same method and profile.
Comparison compare_devices(const v1::Report& report);

// For each of one figure's values on like devices, its deviation if it is an outlier.
std::vector<std::optional<Deviation>> find_outliers(std::span<const double> values, bool is_ratio);

}  // namespace clbench::html
