// What `table` and /api/v1/table are asked.
#pragma once

#include <string>
#include <vector>

#include "client/history/store.h"
#include "common/text/errors.h"
#include "common/text/units.h"

namespace clbench::query {

// Such as "peak.fp32>=60TFLOP/s".
struct Condition {
  std::string figure;
  bool above = false;
  bool or_equal = false;
  Quantity bound;

  bool holds(double value) const {
    return value == bound.value ? or_equal : (value > bound.value) == above;
  }
};

struct TableQuestion {
  // Its hosts and devices pick rows; its benchmarks, metric and labels pick columns.
  history::Filter filter;
  std::vector<Condition> conditions;
  // A figure, "host", "device" or "age". Empty is "host".
  std::string sort;
  bool reverse = false;
};

// The question names a figure that the table cannot have. Other errors are the history's.
class FigureError : public UsageError {
 public:
  using UsageError::UsageError;
};

// A comma list of LABEL=VALUE, metric=NAME, benchmark=NAME and conditions. Throws UsageError.
void add_where(const std::string& text, history::Filter& filter,
               std::vector<Condition>& conditions);

}  // namespace clbench::query
