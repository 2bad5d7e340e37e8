// Recordings of real cards, replayed as nights. tests/recordings/README.md lists them.
#pragma once

#include <string>
#include <vector>

#include "clbench/v1/alert.pb.h"
#include "client/history/store.h"

namespace clbench::simulation {

// One device's runs, oldest first.
using Recording = std::vector<v1::Device>;

std::vector<std::string> recording_names();
// By name, or by the path of a .jsonl.xz file.
Recording read_recording(const std::string& name);

Time night_time(int night);
// A report of one night, with a host for each list of devices.
v1::Report night_report(int night, const std::vector<std::vector<v1::Device>>& hosts);

// Checks on the morning after the night, and remembers the alerts as the command does.
v1::CheckReport check_after(history::Store& store, int night);

// Every alert that was raised, once, when each run is imported as a night and checked.
std::vector<v1::Alert> replay(const Recording& recording);

// The alerts on the last of 30 nights of 24 hosts, whose runs are drawn from the recording. Four
// faults are planted: lab-07's link narrows and halves its transfers, a new driver slows launches
// by 40% on lab-11 to lab-14, lab-19 is unreachable, and a benchmark crashes on lab-22.
v1::CheckReport check_planted_lab(const Recording& recording, std::uint64_t seed);
bool has_just_the_planted_faults(const v1::CheckReport& report);

}  // namespace clbench::simulation
