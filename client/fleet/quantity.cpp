#include "client/fleet/quantity.h"

#include <array>
#include <charconv>
#include <cmath>

#include "proto/support/text.h"
#include "proto/support/units.h"

namespace clbench::fleet {
namespace {

struct Prefix {
  std::string_view symbol;
  double factor;
};

constexpr auto kLarge = std::to_array<Prefix>({{"", 1},
                                               {"k", 1e3},
                                               {"K", 1e3},
                                               {"M", 1e6},
                                               {"G", 1e9},
                                               {"T", 1e12},
                                               {"P", 1e15},
                                               {"Ki", kKiB},
                                               {"Mi", kMiB},
                                               {"Gi", kGiB},
                                               {"Ti", kKiB * kGiB}});
// The micro sign and the Greek letter look alike.
constexpr auto kSmall = std::to_array<Prefix>(
    {{"", 1}, {"m", 1e-3}, {"u", 1e-6}, {"\u00B5", 1e-6}, {"\u03BC", 1e-6}, {"n", 1e-9}});

// As written, and as the result model names it.
constexpr auto kUnits =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"B", "B"},
                                                                  {"B/s", "B/s"},
                                                                  {"FLOP/s", "FLOP/s"},
                                                                  {"FLOPS", "FLOP/s"},
                                                                  {"OP/s", "OP/s"},
                                                                  {"OPS", "OP/s"},
                                                                  {"/s", "1/s"}});

}  // namespace

std::optional<Quantity> parse_quantity(std::string_view text) {
  text = trim(text);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || !std::isfinite(number)) return std::nullopt;
  const std::string_view written = trim(text.substr(end - text.data()));
  if (written.empty()) return Quantity{number, ""};
  if (written == "%") return Quantity{number / 100, "ratio"};
  for (const auto& [symbol, factor] : kSmall) {
    if (written == std::string(symbol) + "s") return Quantity{number * factor, "s"};
  }
  for (const auto& [symbol, factor] : kLarge) {
    for (const auto& [spelling, unit] : kUnits) {
      if (written == std::string(symbol).append(spelling)) {
        return Quantity{number * factor, std::string(unit)};
      }
    }
  }
  return std::nullopt;
}

}  // namespace clbench::fleet
