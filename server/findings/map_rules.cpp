// What does a mapping copy, when, and how fast?
#include <fmt/format.h>

#include "common/model/results.h"
#include "common/model/vocabulary.h"
#include "common/text/text.h"
#include "common/text/units.h"
#include "server/findings/rules.h"

namespace clbench::findings {
namespace {

// Each is a multiple of a plain transfer's time. A healthy map or unmap that copies takes 1 to 1.4.
constexpr double kSlow = 2;
constexpr double kCopies = 0.5;
constexpr double kFree = 0.2;
// Another kind of buffer must be this much quicker to be worth a change of code.
constexpr double kWorthChanging = 1.25;
// Uncached memory reads an order of magnitude slower than ordinary memory.
constexpr double kSlowAccess = 4;
// Below these, a command's round trip cannot be told from a copy.
constexpr double kSmallestBytes = kMiB;
constexpr double kShortestSeconds = 50e-6;
// A step that copies takes at least this many times as long as one that need not.
constexpr double kPastRoundTrip = 3;
// For a run without a plain transfer: what one reaches of its link's ceiling, and PCIe 5.0 x16.
constexpr double kLinkEfficiency = 0.7;
constexpr double kFastestLink = 63e9;

// How long a plain transfer of a row's size takes.
struct PlainCopy {
  Row row = nullptr;
  double seconds = 0;
  double at_most = 0;
  // False if it is only the least that any transfer would take.
  bool known = true;
};

// A map brings data to the host. An unmap, or the kernel after it, takes data to the device.
PlainCopy plain_copy(const Subject& subject, Row step) {
  const Row row = subject.row(
      metric::kCopyTime,
      {is(step, metric::kMapTime) ? Direction::kToHost : Direction::kToDevice, same(step, kSize)});
  if (row) return {row, row->value(), high(row)};
  const double ceiling = subject.result.context().link().ceiling();
  const double seconds = size_of(step) / (ceiling > 0 ? kLinkEfficiency * ceiling : kFastestLink);
  return {nullptr, seconds, seconds, ceiling > 0};
}

// First use also allocates and pins pages, which says nothing about the steady state.
Rows warm(const Subject& subject, const Metric& metric, const Variant& labels = {}) {
  return those(subject.rows(metric, labels.with({Use::kWarm})),
               [](Row row) { return size_of(row) >= kSmallestBytes; });
}

constexpr std::array kSteps = {metric::kMapTime, metric::kUnmapTime, metric::kNextKernelTime};

const Metric& metric_of(Row step) {
  return *std::ranges::find_if(kSteps, [&](const Metric& metric) { return is(step, metric); });
}

Rows warm_steps(const Subject& subject, const Variant& labels = {}) {
  Rows steps;
  for (const Metric& metric : kSteps)
    std::ranges::copy(warm(subject, metric, labels), std::back_inserter(steps));
  return steps;
}

bool is_kernel(Row step) { return is(step, metric::kNextKernelTime); }

Row kernel_alone(const Subject& subject, Row step) {
  return subject.row(metric::kKernelTime, {same(step, kLabel<Allocation>), same(step, kSize)});
}

// The time that a step surely spends on the mapping. For the next kernel that is its delay.
double least_cost(const Subject& subject, Row step) {
  if (!is_kernel(step)) return low(step);
  const Row alone = kernel_alone(subject, step);
  return alone ? low(step) - high(alone) : 0;
}

// The least that a command takes here, judged by the steps that have nothing to copy. 0 if unknown.
double round_trip(const Subject& subject) {
  const Row quickest =
      lowest(those({lowest(warm(subject, metric::kUnmapTime, {Access::kRead})),
                    lowest(warm(subject, metric::kMapTime, {Access::kInvalidate}))},
                   [](Row row) { return row != nullptr; }));
  return quickest ? quickest->value() : 0;
}

bool takes(const Subject& subject, Row step, double copies) {
  const double cost = least_cost(subject, step);
  return cost >= kShortestSeconds && cost >= copies * plain_copy(subject, step).at_most;
}

std::string buffer_text(Row row) {
  if (is(row, Allocation::kAllocHost)) return "CL_MEM_ALLOC_HOST_PTR";
  return is(row, Allocation::kUseHost) ? "CL_MEM_USE_HOST_PTR" : "plain";
}

std::string rate_text(Row row) {
  return format_value(size_of(row) / row->value(), unit::kBytesPerSecond);
}

std::string step_text(Row step) {
  const std::string access = label_of(step, kLabel<Access>);
  std::string map = is(step, Access::kInvalidate) ? "an invalidating map" : "a " + access + " map";
  if (is(step, metric::kMapTime)) return map;
  return (is_kernel(step) ? "the kernel after " : "the unmap after ") + map;
}

void advise_on_slow_map(const Subject& subject, Row worst, Draft& draft) {
  const Row other = lowest(those(
      warm(subject, metric_of(worst), labels_with(worst, {any(kLabel<Allocation>)})), [&](Row row) {
        const Rows steps = warm_steps(subject, labels_with(row));
        return gain_of(worst, row, kWorthChanging) == Gain::kReal &&
               std::ranges::none_of(steps, [&](Row step) { return takes(subject, step, kSlow); });
      }));
  const Row copy = plain_copy(subject, worst).row;
  if (other) {
    draft.advise(fmt::format("Map a {} buffer: the same step takes {}.", buffer_text(other),
                             value_text(other)));
  }
  if (copy) {
    // The kernel's own time would have to be spent after a transfer too.
    const std::string gain = is_kernel(worst) ? "" : ", " + gain_text(worst, copy);
    draft.advise(fmt::format(
        "{} {} with pinned memory: {} ({}){}.", other ? "Or use" : "Instead of mapping, use",
        is(copy, Direction::kToHost) ? "clEnqueueReadBuffer" : "clEnqueueWriteBuffer",
        value_text(copy), rate_text(copy), gain));
  } else {
    draft.advise("Try a plain transfer with pinned memory, which this run did not measure.");
  }
  draft.cite({copy, other});
}

// The slowest map or unmap of an allocation that copies nothing, at its largest size; else null.
Row slowest_free_step(const Subject& subject, Allocation allocation) {
  // A map can be free only because the device has nothing newer, and an unmap only because the
  // next kernel does the copy. So both must have been put to the test.
  const Row map = greatest(
      warm(subject, metric::kMapTime, {allocation, Access::kRead, KernelWrote::kYes}), size_of);
  if (!map) return nullptr;
  const Rows steps = warm_steps(subject, {allocation, same(map, kSize)});
  const Rows writes = labelled(steps, {Access::kWrite});
  const bool tested =
      kernel_alone(subject, map) && std::ranges::any_of(writes, is_kernel) &&
      std::ranges::any_of(writes, [](Row row) { return is(row, metric::kUnmapTime); });
  const bool free = std::ranges::all_of(steps, [&](Row step) {
    return is_kernel(step) ? !takes(subject, step, kCopies)
                           : step->value() <= kFree * plain_copy(subject, step).seconds;
  });
  return tested && free ? highest(those(steps, std::not_fn(is_kernel))) : nullptr;
}

// Whether the intervals, too, leave no room for a copy in any step that goes with this one.
bool is_surely_free(const Subject& subject, Row free) {
  const Rows steps = warm_steps(subject, {same(free, kLabel<Allocation>), same(free, kSize)});
  return std::ranges::all_of(steps, [&](Row step) {
    const double most = high(step) - (is_kernel(step) ? low(kernel_alone(subject, step)) : 0);
    const PlainCopy copy = plain_copy(subject, step);
    return most < std::max(kShortestSeconds, copy.row ? low(copy.row) : copy.seconds);
  });
}

}  // namespace

Verdict slow_map(const Subject& subject) {
  const Rows slow = those(warm_steps(subject), [&](Row step) {
    return plain_copy(subject, step).known && takes(subject, step, kSlow);
  });
  const Row worst = greatest(slow, [&](Row step) {
    return std::tuple(is(step, Allocation::kAllocHost), size_of(step), least_cost(subject, step));
  });
  if (!worst) return std::nullopt;
  Draft draft("slow-map", common_labels(slow));
  const PlainCopy copy = plain_copy(subject, worst);
  draft.say(fmt::format("On {} {} buffer, {} takes {} ({}); a plain transfer {} {}.", a_size(worst),
                        buffer_text(worst), step_text(worst), value_text(worst), rate_text(worst),
                        copy.row ? "takes" : "over this link should take",
                        format_value(copy.seconds, unit::kSeconds)));
  draft.cite({worst, subject.row(metric_of(worst), labels_with(worst, {Use::kFirst}))});
  if (is_kernel(worst)) {
    const Row alone = kernel_alone(subject, worst);
    draft.say(
        fmt::format("With no map before it the kernel takes {}, so the driver puts off its "
                    "copy until then.",
                    value_text(alone)));
    draft.cite({alone});
  }
  advise_on_slow_map(subject, worst, draft);
  if (subject.is_cpu()) draft.note("On a CPU device this is host memory and scheduling.");
  if (!is(worst, Allocation::kAllocHost)) {
    draft.note("Drivers commonly keep their fast path for CL_MEM_ALLOC_HOST_PTR buffers.");
  }
  if (is_disturbed(subject.result)) draft.note(kDisturbed);
  return draft.cite(slow).done();
}

Verdict slow_mapped_access(const Subject& subject) {
  const auto ordinary = [&](Row row) {
    return subject.row(metric::kAccessTime, labels_with(row, {Allocation::kUseHost}));
  };
  const Rows slow = those(warm(subject, metric::kAccessTime), [&](Row row) {
    return ordinary(row) && low(row) >= kShortestSeconds &&
           low(row) >= kSlowAccess * high(ordinary(row));
  });
  const Row worst = highest(slow);
  if (!worst) return std::nullopt;
  Draft draft("slow-map", common_labels(slow));
  draft.say(fmt::format("The host {} the mapping of {} {} buffer at {}, as if it were uncached.",
                        is(worst, Access::kRead) ? "reads" : "writes", a_size(worst),
                        buffer_text(worst), rate_text(worst)));
  draft.advise(fmt::format("Map a CL_MEM_USE_HOST_PTR buffer, where the same access runs at {}.",
                           rate_text(ordinary(worst))));
  if (subject.is_cpu()) draft.note("On a CPU device this is host memory and scheduling.");
  if (is_disturbed(subject.result)) draft.note(kDisturbed);
  return draft.cite({worst, ordinary(worst)}).cite(slow).done();
}

Verdict zero_copy(const Subject& subject) {
  Rows free;
  std::vector<std::string> buffers;
  for (const Allocation allocation :
       {Allocation::kAllocHost, Allocation::kUseHost, Allocation::kDevice}) {
    if (const Row step = slowest_free_step(subject, allocation)) {
      free.push_back(step);
      buffers.push_back(buffer_text(step));
    }
  }
  const Row slowest = highest(free);
  if (!slowest) return std::nullopt;
  Draft draft("zero-copy",
              free.size() == 1 ? Variant{same(slowest, kLabel<Allocation>)} : Variant());
  draft.note().cite(free);
  if (!std::ranges::all_of(free, [&](Row step) { return is_surely_free(subject, step); })) {
    draft.say(fmt::format(
        "Mapping seems to copy nothing ({} buffers): a map or unmap of {} takes about {}.",
        join(buffers, ", "), size_text(slowest), value_text(slowest)));
    return draft.advise(too_loose("a step hides a copy")).done();
  }
  draft.say(fmt::format(
      "Mapping copies nothing ({} buffers): a map or unmap of {} takes at most {}, even after a "
      "kernel wrote the buffer, and the next kernel waits for no copy.",
      join(buffers, ", "), size_text(slowest), value_text(slowest)));
  const Row copy = plain_copy(subject, slowest).row;
  draft.advise(
      fmt::format("Map such buffers instead of copying{}.",
                  copy && is_firm(copy) ? "; a plain transfer takes " + value_text(copy) : ""));
  const Row kernel = kernel_alone(subject, free.front());
  const Row on_device =
      subject.row(metric::kKernelTime, labels_with(kernel, {Allocation::kDevice}));
  if (on_device && low(kernel) >= kSlow * high(on_device)) {
    draft.advise(fmt::format("Kernels pay for it: {} on such a buffer, {} on a plain one.",
                             value_text(kernel), value_text(on_device)));
  }
  return draft.cite({copy, kernel, on_device}).done();
}

Verdict write_map_reads_back(const Subject& subject) {
  const double shortest_copy = kPastRoundTrip * round_trip(subject);
  const Rows reading = those(warm(subject, metric::kMapTime, {Access::kWrite}), [&](Row map) {
    return takes(subject, map, kCopies) && map->value() >= shortest_copy;
  });
  const auto invalidating = [&](Row map) {
    return subject.row(metric::kMapTime, labels_with(map, {Access::kInvalidate}));
  };
  const Row worst = greatest(reading, [&](Row map) {
    return std::tuple(invalidating(map) != nullptr, size_of(map), is(map, Allocation::kAllocHost));
  });
  if (!worst) return std::nullopt;
  Draft draft("write-map-reads-back", common_labels(reading));
  draft.note().say(fmt::format(
      "Mapping {} {} buffer for writing takes {} ({}): the driver first copies its contents to "
      "the host.",
      a_size(worst), buffer_text(worst), value_text(worst), rate_text(worst)));
  const Row invalidate = invalidating(worst);
  const Row write = subject.row(metric::kCopyTime, {Direction::kToDevice, same(worst, kSize)});
  const Gain gain = invalidate ? gain_of(worst, invalidate, 1 / kCopies) : Gain::kSmall;
  if (gain == Gain::kReal) {
    draft.advise(fmt::format("To overwrite all of it, map with CL_MAP_WRITE_INVALIDATE_REGION: {}.",
                             value_text(invalidate)));
  } else if (gain == Gain::kUnknown) {
    draft.advise(too_loose("CL_MAP_WRITE_INVALIDATE_REGION helps"));
  } else {
    draft.advise(invalidate ? fmt::format("CL_MAP_WRITE_INVALIDATE_REGION is no cure ({}).",
                                          value_text(invalidate))
                            : "CL_MAP_WRITE_INVALIDATE_REGION (OpenCL 1.2) was not measured.");
    draft.advise(fmt::format(
        "To overwrite all of it, use clEnqueueWriteBuffer{}.",
        write && is_firm(write) ? ": " + value_text(write) + " from pinned memory" : ""));
  }
  return draft.cite({worst, invalidate, plain_copy(subject, worst).row, write})
      .cite(reading)
      .done();
}

}  // namespace clbench::findings
