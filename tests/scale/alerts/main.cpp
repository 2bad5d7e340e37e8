// Usage: clbench-scale-alerts [DEVICE_NIGHTS [SEED]]. docs/alerts.md describes the model.
// Exits with 1 if the plain model misses a target.
#include <fmt/format.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <ctime>

#include "tests/scale/alerts/simulation.h"

namespace clbench::simulation {
namespace {

constexpr double kMostFalseAlerts = 0.001;
constexpr double kLeastCaught = 0.95;
constexpr std::size_t kNightsPerLoss = 25;
constexpr std::array<std::size_t, 3> kFleets = {1, 4, 40};

bool print_false_alerts(std::size_t nights, std::uint64_t seed) {
  fmt::print("False alerts in 1,000 device-nights, out of {} (and suspects measured again)\n",
             nights);
  bool met = true;
  for (const auto& [noise, name] : {std::pair(Noise::kPlain, "1 result in 1,000 spoiled"),
                                    std::pair(Noise::kSpoiledFigures, "1 figure in 1,000 spoiled"),
                                    std::pair(Noise::kHeavyTails, "heavy tails, no target")}) {
    fmt::print("  {:<34}", name);
    for (const std::size_t devices : kFleets) {
      const Tally tally = false_alerts({devices, nights / devices, noise, seed});
      fmt::print(" {:>6.2f} ({:>5.1f})", 1000 * tally.rate(),
                 1000 * Tally{tally.suspects, tally.out_of}.rate());
      std::fflush(stdout);
      met = met && (noise == Noise::kHeavyTails || tally.rate() <= kMostFalseAlerts);
    }
    fmt::print("\n");
  }
  return met;
}

bool print_detections(std::size_t losses, std::uint64_t seed) {
  fmt::print("Losses caught in their first night, out of about {}\n", losses);
  bool met = true;
  for (const auto& [share, spread] : {std::pair(0.1, 0.01), std::pair(0.3, 0.04)}) {
    for (const auto& [reach, name] :
         {std::pair(Reach::kAllSizes, "all sizes"), std::pair(Reach::kOneSeries, "one series"),
          std::pair(Reach::kLoneSeries, "one with no siblings")}) {
      fmt::print("  {:.0f}% at {:.0f}%, {:<23}", 100 * share, 100 * spread, name);
      for (const std::size_t devices : kFleets) {
        const std::size_t each =
            reach == Reach::kLoneSeries ? 1 : std::max<std::size_t>(devices / 4, 1);
        const Tally tally =
            detections({devices, losses / each, Noise::kPlain, seed}, {share, spread, reach});
        fmt::print(" {:>13.1f}%", 100 * tally.rate());
        std::fflush(stdout);
        met = met && tally.rate() >= kLeastCaught;
      }
      fmt::print("\n");
    }
  }
  return met;
}

}  // namespace
}  // namespace clbench::simulation

int main(int argc, char** argv) {
  using namespace clbench::simulation;
  const std::size_t nights = argc > 1 ? std::strtoul(argv[1], nullptr, 10) : 20'000;
  const std::uint64_t seed = argc > 2 ? std::strtoul(argv[2], nullptr, 10) : 1;
  if (nights < 1000) {
    fmt::print(stderr, "usage: {} [DEVICE_NIGHTS [SEED]], with at least 1000 device-nights\n",
               argv[0]);
    return 2;
  }
  const auto start = std::chrono::steady_clock::now();
  fmt::print("{:<36} {:>14} {:>14} {:>14}\n", "Simulated devices of one model", kFleets[0],
             kFleets[1], kFleets[2]);
  const bool quiet = print_false_alerts(nights, seed);
  const bool keen = print_detections(nights / kNightsPerLoss, seed);
  fmt::print("Seed {}; {:.0f} s, {:.0f} s of CPU; targets {}\n", seed,
             std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
             static_cast<double>(std::clock()) / CLOCKS_PER_SEC, quiet && keen ? "met" : "MISSED");
  return quiet && keen ? 0 : 1;
}
