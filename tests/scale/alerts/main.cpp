// Usage: clbench-scale-alerts [DEVICE_NIGHTS [SEED [RECORDING...]]]. Measures the alerts' error
// rates, as docs/alerts.md describes, and exits with 1 if a target is missed.
#include <fmt/format.h>

#include <cstdlib>

#include "tests/scale/alerts/simulation.h"

namespace clbench::simulation {
namespace {

constexpr double kMostFalseAlerts = 0.001;
constexpr double kLeastCaught = 0.95;
constexpr int kLabsDrawn = 10;
constexpr int kHealthyNights = 20;

bool print_recording(const std::string& name, std::uint64_t seed) {
  const Recording recording = read_recording(name);
  const std::vector<v1::Alert> raised = replay(recording);
  fmt::print("{}: {} runs replayed, {} alerts\n", name, recording.size(), raised.size());
  for (const v1::Alert& alert : raised) fmt::print("    {}\n", alert.message());
  int right = 0;
  for (int lab = 0; lab < kLabsDrawn; ++lab) {
    const v1::CheckReport report = check_planted_lab(recording, kLabsDrawn * seed + lab);
    if (has_just_the_planted_faults(report)) {
      ++right;
      continue;
    }
    for (const v1::Alert& alert : report.alerts())
      fmt::print("    {}: {}\n", alert.host(), alert.message());
  }
  fmt::print("  labs with their four faults and nothing else: {} of {}\n", right, kLabsDrawn);
  bool met = raised.size() <= 1 && right == kLabsDrawn;
  for (const Fault& fault : faults()) {
    const Tally caught = detections(recording, fault, kHealthyNights);
    fmt::print("  caught, {:<38} {} of {}\n", fault.name, caught.events, caught.out_of);
    // A noisier host is meant to stay quiet instead.
    met = met && (name != "h200-a" || caught.rate() >= kLeastCaught);
  }
  const Tally upgrades = detections(recording, harmless_upgrade(), kHealthyNights);
  fmt::print("  harmless driver upgrades with an alert in a week: {} of {}\n", upgrades.events,
             upgrades.out_of);
  std::fflush(stdout);
  return met;
}

bool print_false_alerts(std::size_t nights, std::uint64_t seed) {
  const std::vector<Benchmark> run = default_run();
  bool met = true;
  for (const int dof : {3, 5}) {
    for (const std::size_t devices : {1, 30}) {
      const Tally tally = false_alerts(run, {devices, nights, dof, seed});
      fmt::print(
          "Simulated, t with {} degrees, fleets of {}: {} alerts in {} device-nights, "
          "{:.2f} in 1,000\n",
          dof, devices, tally.events, tally.out_of, 1000 * tally.rate());
      std::fflush(stdout);
      met = met && tally.rate() <= kMostFalseAlerts;
    }
  }
  return met;
}

}  // namespace
}  // namespace clbench::simulation

int main(int argc, char** argv) try {
  using namespace clbench::simulation;
  const std::size_t nights = argc > 1 ? std::strtoul(argv[1], nullptr, 10) : 40'000;
  const std::uint64_t seed = argc > 2 ? std::strtoul(argv[2], nullptr, 10) : 1;
  std::vector<std::string> names = recording_names();
  if (argc > 3) names.assign(argv + 3, argv + argc);
  bool met = true;
  for (const std::string& name : names) met &= print_recording(name, seed);
  if (nights > 0) met &= print_false_alerts(nights, seed);
  fmt::print("Seed {}; targets {}\n", seed, met ? "met" : "MISSED");
  return met ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
