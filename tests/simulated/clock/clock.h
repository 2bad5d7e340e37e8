// Simulated time, for a worker that has libclbench-simulated-clock.so preloaded.
//
// From the driver's first call on, CLOCK_MONOTONIC is the CPU time that the process spends outside
// the driver, plus the time that the driver says its calls took. So a figure depends neither on the
// machine's load nor on how long the simulation takes, and a wait costs no real time. A process
// that never loads the driver, such as the agent, keeps the real clock.
#pragma once

#include <cstdint>

extern "C" {

// Stops the clock, and returns its time in nanoseconds.
[[gnu::visibility("default")]] std::int64_t clbench_simulated_clock_stop();

// Moves it on to `nanoseconds`. It runs again once every stop has had its resume.
[[gnu::visibility("default")]] void clbench_simulated_clock_resume(std::int64_t nanoseconds);
}
