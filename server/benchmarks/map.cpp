// Where does a mapped buffer's copy hide: in the map, the access, the unmap or the next kernel?
#include <queue>

#include "server/benchmarks/axes.h"
#include "server/benchmarks/catalogue.h"
#include "server/benchmarks/map_cycle.h"

namespace clbench {
namespace {

constexpr Metric kMapTime{"map_time", "s", v1::BETTER_LOWER, "a blocking map of the whole buffer"};
constexpr Metric kUnmapTime{"unmap_time", "s", v1::BETTER_LOWER, "the unmap, to its completion"};
constexpr Metric kAccessTime{"access_time", "s", v1::BETTER_LOWER,
                             "one thread reading or writing all of the mapping"};
constexpr Metric kNextKernelTime{"next_kernel_time", "s", v1::BETTER_LOWER,
                                 "a kernel that reads the buffer after the unmap"};
constexpr Metric kKernelTime{"kernel_time", "s", v1::BETTER_LOWER,
                             "for reference: that kernel with no map before it"};
constexpr Metric kCopyTime{"copy_time", "s", v1::BETTER_LOWER,
                           "for reference: a plain pinned transfer of the same size"};

const std::map<Allocation, std::string> kAllocations = {{Allocation::kDevice, "device"},
                                                        {Allocation::kAllocHost, "alloc_host"},
                                                        {Allocation::kUseHost, "use_host"}};
const std::map<Access, std::string> kAccesses = {
    {Access::kRead, "read"}, {Access::kWrite, "write"}, {Access::kInvalidate, "invalidate"}};

Labels labels_of(const MapCase& map_case) {
  return sized(map_case.size, {{"allocation", kAllocations.at(map_case.allocation)},
                               {"access", kAccesses.at(map_case.access)},
                               {"use", map_case.first_use ? "first" : "warm"},
                               {"kernel_wrote", truth(map_case.kernel_wrote)}});
}

// A program in its stride: a kernel wrote the buffer, and the host maps it yet again.
bool is_steady(const MapCase& map_case) { return !map_case.first_use && map_case.kernel_wrote; }

// The cases that answer the usual questions: every steady one, filling a buffer that no kernel has
// written, and in a standard run reading one too.
bool is_usual(const Bench& bench, const MapCase& map_case) {
  if (is_steady(map_case) || bench.full_matrix()) return true;
  if (map_case.kernel_wrote || map_case.access == Access::kInvalidate) return false;
  if (bench.by_profile(true, false, false)) {
    return map_case.access == Access::kWrite && map_case.allocation == Allocation::kAllocHost;
  }
  return map_case.access == Access::kWrite || !map_case.first_use;
}

Variant wall_times(MapBuffers& buffers, const MapCase& map_case, bool largest) {
  const Labels labels = labels_of(map_case);
  const bool shown =
      largest && is_steady(map_case) && map_case.allocation == Allocation::kAllocHost;
  return {{{kMapTime, labels,
            headline_if(shown && map_case.access == Access::kRead, "Map for reading")},
           {kUnmapTime, labels,
            headline_if(shown && map_case.access == Access::kWrite, "Unmap after writing")},
           {kAccessTime, labels},
           {kNextKernelTime, labels}},
          [&buffers, map_case]() -> Trial {
            return [cycle = MapCycle(buffers, map_case,
                                     buffers.workspace().session().queue())]() mutable {
              const MapTimes times = cycle.run();
              return std::vector{times.map.host.count(), times.unmap.host.count(),
                                 times.access.count(), times.next_kernel.count()};
            };
          }};
}

Variant event_times(MapBuffers& buffers, const MapCase& map_case, const TimerCheck& timer) {
  const Labels labels = labels_of(map_case);
  const auto prepare = [&buffers, &timer, map_case]() -> Trial {
    MapCycle cycle(buffers, map_case, buffers.workspace().session().profiling_queue());
    timer.require_trust();
    return [cycle]() mutable {
      const MapTimes times = cycle.run();
      return std::vector{event_time(times.map.event).count(),
                         event_time(times.unmap.event).count()};
    };
  };
  return {{{kMapTime, labels, "", v1::CLOCK_DEVICE}, {kUnmapTime, labels, "", v1::CLOCK_DEVICE}},
          prepare};
}

void check_timer(TimerCheck& timer, MapBuffers& buffers, Bytes size) {
  timer.check_kernel(buffers.workspace());
  // Some drivers time kernels well, and give every map a duration of zero.
  const MapCase slowest{Allocation::kAllocHost, Access::kWrite, false, true, size};
  std::optional<MapCycle> cycle;
  // A cycle has both commands, so the second check starts with those of the first.
  std::queue<TimedCommand> unmaps;
  const auto next_map = [&] {
    if (!cycle) cycle.emplace(buffers, slowest, buffers.workspace().session().profiling_queue());
    const MapTimes times = cycle->run();
    unmaps.push(times.unmap);
    return times.map;
  };
  const auto next_unmap = [&] {
    if (unmaps.empty()) next_map();
    const TimedCommand unmap = unmaps.front();
    unmaps.pop();
    return unmap;
  };
  timer.check("map", [&] { return next_map; });
  timer.check("unmap", [&] { return next_unmap; });
}

void measure_copies(Bench& bench, Workspace& workspace, Bytes size) {
  for (const Direction direction : kDirections) {
    bench.measure({{{kCopyTime, sized(size, {{"direction", name(direction)}})}}, [&] {
                     return timed_copy(workspace, {workspace, direction, HostKind::kPinned, size},
                                       [](Seconds time) { return time.count(); });
                   }});
  }
}

Variant kernel_alone(MapBuffers& buffers, Allocation allocation, Bytes size) {
  const MapCase map_case{allocation, Access::kWrite, false, true, size};
  return {{{kKernelTime, sized(size, {{"allocation", kAllocations.at(allocation)}})}},
          [&buffers, map_case]() -> Trial {
            return [cycle = MapCycle(buffers, map_case,
                                     buffers.workspace().session().queue())]() mutable {
              return std::vector{cycle.time_kernel_alone().count()};
            };
          }};
}

std::vector<MapCase> all_cases(Allocation allocation, Bytes size) {
  std::vector<MapCase> cases;
  for (const bool first_use : {false, true}) {
    for (const bool kernel_wrote : {true, false}) {
      for (const auto& [access, access_name] : kAccesses) {
        cases.push_back({allocation, access, first_use, kernel_wrote, size});
      }
    }
  }
  return cases;
}

void run(Bench& bench, Workspace& workspace) {
  const std::vector<Bytes> sizes = bench.sizes(
      bench.by_profile<std::vector<Bytes>>({8 * kMiB}, {16 * kMiB}, {16 * kMiB, 128 * kMiB}));
  MapBuffers buffers(workspace);
  TimerCheck timer(bench);
  check_timer(timer, buffers, sizes.front());
  for (const Bytes size : sizes) {
    for (const auto& [allocation, allocation_name] : kAllocations) {
      for (const MapCase& map_case : all_cases(allocation, size)) {
        if (!is_usual(bench, map_case)) continue;
        bench.measure(wall_times(buffers, map_case, size == sizes.back()));
        if (bench.full_matrix() || (is_steady(map_case) && map_case.access == Access::kWrite)) {
          bench.measure(event_times(buffers, map_case, timer));
        }
      }
      bench.measure(kernel_alone(buffers, allocation, size));
    }
    measure_copies(bench, workspace, size);
  }
}

}  // namespace

Benchmark map_benchmark() {
  return {
      "map",
      "What mapping and unmapping a buffer cost, and where the copy hides",
      1,
      {kMapTime, kUnmapTime, kAccessTime, kNextKernelTime, kKernelTime, kCopyTime, kTimerAgreement},
      {{"allocation", {"device", "alloc_host", "use_host"}},
       {"access", {"read", "write", "invalidate"}},
       {"use", {"first", "warm"}},
       {"kernel_wrote", {"true", "false"}},
       {"size", {}},
       {"direction", {"h2d", "d2h"}},
       {"command", {"kernel", "map", "unmap"}}},
      run};
}

}  // namespace clbench
