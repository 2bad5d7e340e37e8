#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace clbench::fleet {

struct Quantity {
  double value = 0;
  // A base unit of the result model, or empty for a bare number.
  std::string unit;
};

// "40 GB/s", "25us", "60 TFLOP/s", "1.5 G/s", "50%" or "0.9". Nothing for any other text.
std::optional<Quantity> parse_quantity(std::string_view text);

}  // namespace clbench::fleet
