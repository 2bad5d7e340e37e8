// What every vendor's sensors have in common.
#pragma once

#include <optional>

#include "common/os/files.h"
#include "probe.pb.h"

namespace clbench::host {

inline constexpr double kMegahertz = 1e6;

// The number that a sysfs file starts with.
std::optional<double> read_number(const fs::path& file);

// One temperature of the kernel's hwmon interface.
struct Thermometer {
  // Such as "junction". A driver with one sensor may give none.
  std::string label;
  double celsius = 0;
  // Where the card starts to protect itself.
  std::optional<double> critical;
};
// Those of the PCI device with this folder.
std::vector<Thermometer> read_thermometers(const fs::path& device);

// How far the sensor that is nearest its limit is below it.
std::optional<double> least_headroom(const std::vector<Thermometer>& thermometers);

// What a driver says holds the clock down.
struct Limits {
  bool heat = false;
  bool power_brake = false;
  bool hardware = false;
  bool power = false;
};
// Records those that slow a working GPU. The clocks must have been read.
void set_throttling(const Limits& limits, Gpu& gpu);

}  // namespace clbench::host
