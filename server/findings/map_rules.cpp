// What does a mapping copy, when, and how fast?
#include <fmt/format.h>

#include "proto/support/text.h"
#include "proto/support/units.h"
#include "server/findings/rules.h"

namespace clbench::findings {
namespace {

// Each is a multiple of a plain transfer's time. A healthy map or unmap that copies takes 1 to 1.4.
constexpr double kSlow = 2;
constexpr double kCopies = 0.5;
constexpr double kFree = 0.2;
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
  const Row row =
      subject.row("copy_time", {{"direction", step->metric() == "map_time" ? "d2h" : "h2d"},
                                {"size", label_of(step, "size")}});
  if (row) return {row, row->value(), high(row)};
  const double ceiling = subject.result.context().link().ceiling();
  const double seconds = size_of(step) / (ceiling > 0 ? kLinkEfficiency * ceiling : kFastestLink);
  return {nullptr, seconds, seconds, ceiling > 0};
}

// First use also allocates and pins pages, which says nothing about the steady state.
Rows warm(const Subject& subject, std::string_view metric, Labels labels = {}) {
  labels["use"] = "warm";
  return those(subject.rows(metric, labels),
               [](Row row) { return size_of(row) >= kSmallestBytes; });
}

Rows warm_steps(const Subject& subject, const Labels& labels = {}) {
  Rows steps;
  for (const char* metric : {"map_time", "unmap_time", "next_kernel_time"}) {
    const Rows rows = warm(subject, metric, labels);
    steps.insert(steps.end(), rows.begin(), rows.end());
  }
  return steps;
}

bool is_kernel(Row step) { return step->metric() == "next_kernel_time"; }

Row kernel_alone(const Subject& subject, Row step) {
  return subject.row("kernel_time", {{"allocation", label_of(step, "allocation")},
                                     {"size", label_of(step, "size")}});
}

// The time that a step surely spends on the mapping. For the next kernel that is its delay.
double least_cost(const Subject& subject, Row step) {
  if (!is_kernel(step)) return low(step);
  const Row alone = kernel_alone(subject, step);
  return alone ? low(step) - high(alone) : 0;
}

// The least that a command takes here, judged by the steps that have nothing to copy. 0 if unknown.
double round_trip(const Subject& subject) {
  const Row quickest = lowest(those({lowest(warm(subject, "unmap_time", {{"access", "read"}})),
                                     lowest(warm(subject, "map_time", {{"access", "invalidate"}}))},
                                    [](Row row) { return row != nullptr; }));
  return quickest ? quickest->value() : 0;
}

bool takes(const Subject& subject, Row step, double copies) {
  const double cost = least_cost(subject, step);
  return cost >= kShortestSeconds && cost >= copies * plain_copy(subject, step).at_most;
}

std::string buffer_text(Row row) {
  const std::string allocation = label_of(row, "allocation");
  if (allocation == "alloc_host") return "CL_MEM_ALLOC_HOST_PTR";
  return allocation == "use_host" ? "CL_MEM_USE_HOST_PTR" : "plain";
}

std::string rate_text(Row row) { return format_value(size_of(row) / row->value(), "B/s"); }

std::string step_text(Row step) {
  const std::string access = label_of(step, "access");
  std::string map = access == "invalidate" ? "an invalidating map" : "a " + access + " map";
  if (step->metric() == "map_time") return map;
  return (is_kernel(step) ? "the kernel after " : "the unmap after ") + map;
}

void advise_on_slow_map(const Subject& subject, Row worst, Draft& draft) {
  const Row other = lowest(
      those(warm(subject, worst->metric(), labels_with(worst, {{"allocation", ""}})), [&](Row row) {
        const Rows steps = warm_steps(subject, labels_with(row));
        return std::ranges::none_of(steps, [&](Row step) { return takes(subject, step, kSlow); });
      }));
  const Row copy = plain_copy(subject, worst).row;
  if (other) {
    draft.advise(fmt::format("Map a {} buffer: the same step takes {}.", buffer_text(other),
                             value_text(other)));
  }
  if (copy) {
    draft.advise(fmt::format(
        "{} {} with pinned memory: {} ({}), {} faster.",
        other ? "Or use" : "Instead of mapping, use",
        transfer_word(copy) == "read" ? "clEnqueueReadBuffer" : "clEnqueueWriteBuffer",
        value_text(copy), rate_text(copy), factor_text(worst->value() / copy->value())));
  } else {
    draft.advise("Try a plain transfer with pinned memory, which this run did not measure.");
  }
  draft.cite({copy, other});
}

// The slowest map or unmap of an allocation that copies nothing, at its largest size; else null.
Row slowest_free_step(const Subject& subject, const std::string& allocation) {
  // A map can be free only because the device has nothing newer, and an unmap only because the
  // next kernel does the copy. So both must have been put to the test.
  const Row map =
      greatest(warm(subject, "map_time",
                    {{"allocation", allocation}, {"access", "read"}, {"kernel_wrote", "true"}}),
               size_of);
  if (!map) return nullptr;
  const Rows steps =
      warm_steps(subject, {{"allocation", allocation}, {"size", label_of(map, "size")}});
  const Rows writes = labelled(steps, {{"access", "write"}});
  const bool tested =
      kernel_alone(subject, map) && std::ranges::any_of(writes, is_kernel) &&
      std::ranges::any_of(writes, [](Row row) { return row->metric() == "unmap_time"; });
  const bool free = std::ranges::all_of(steps, [&](Row step) {
    return is_kernel(step) ? !takes(subject, step, kCopies)
                           : step->value() <= kFree * plain_copy(subject, step).seconds;
  });
  return tested && free ? highest(those(steps, std::not_fn(is_kernel))) : nullptr;
}

}  // namespace

Verdict slow_map(const Subject& subject) {
  const Rows slow = those(warm_steps(subject), [&](Row step) {
    return plain_copy(subject, step).known && takes(subject, step, kSlow);
  });
  const Row worst = greatest(slow, [&](Row step) {
    return std::tuple(label_of(step, "allocation") == "alloc_host", size_of(step),
                      least_cost(subject, step));
  });
  if (!worst) return std::nullopt;
  Draft draft("slow-map", common_labels(slow));
  const PlainCopy copy = plain_copy(subject, worst);
  draft.say(fmt::format("On {} {} buffer, {} takes {} ({}); a plain transfer {} {}.", a_size(worst),
                        buffer_text(worst), step_text(worst), value_text(worst), rate_text(worst),
                        copy.row ? "takes" : "over this link should take",
                        format_value(copy.seconds, "s")));
  draft.cite({worst, subject.row(worst->metric(), labels_with(worst, {{"use", "first"}}))});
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
  if (label_of(worst, "allocation") != "alloc_host") {
    draft.note("Drivers commonly keep their fast path for CL_MEM_ALLOC_HOST_PTR buffers.");
  }
  if (subject.disturbed()) draft.note(kDisturbed);
  return draft.cite(slow).done();
}

Verdict slow_mapped_access(const Subject& subject) {
  const auto ordinary = [&](Row row) {
    return subject.row("access_time", labels_with(row, {{"allocation", "use_host"}}));
  };
  const Rows slow = those(warm(subject, "access_time"), [&](Row row) {
    return ordinary(row) && low(row) >= kShortestSeconds &&
           low(row) >= kSlowAccess * high(ordinary(row));
  });
  const Row worst = highest(slow);
  if (!worst) return std::nullopt;
  Draft draft("slow-map", common_labels(slow));
  draft.say(fmt::format("The host {} the mapping of {} {} buffer at {}, as if it were uncached.",
                        label_of(worst, "access") == "read" ? "reads" : "writes", a_size(worst),
                        buffer_text(worst), rate_text(worst)));
  draft.advise(fmt::format("Map a CL_MEM_USE_HOST_PTR buffer, where the same access runs at {}.",
                           rate_text(ordinary(worst))));
  if (subject.is_cpu()) draft.note("On a CPU device this is host memory and scheduling.");
  if (subject.disturbed()) draft.note(kDisturbed);
  return draft.cite({worst, ordinary(worst)}).cite(slow).done();
}

Verdict zero_copy(const Subject& subject) {
  Rows free;
  std::vector<std::string> buffers;
  for (const char* allocation : {"alloc_host", "use_host", "device"}) {
    if (const Row step = slowest_free_step(subject, allocation)) {
      free.push_back(step);
      buffers.push_back(buffer_text(step));
    }
  }
  const Row slowest = highest(free);
  if (!slowest) return std::nullopt;
  Draft draft("zero-copy", free.size() == 1
                               ? Labels{{"allocation", label_of(slowest, "allocation")}}
                               : Labels());
  draft.note().cite(free).say(fmt::format(
      "Mapping copies nothing ({} buffers): a map or unmap of {} takes at most {}, even after a "
      "kernel wrote the buffer, and the next kernel is not held up.",
      join(buffers, ", "), size_text(slowest), value_text(slowest)));
  const Row copy = plain_copy(subject, slowest).row;
  draft.advise(fmt::format("Map such buffers instead of copying{}.",
                           copy ? "; a plain transfer takes " + value_text(copy) : ""));
  const Row kernel = kernel_alone(subject, free.front());
  const Row on_device = subject.row("kernel_time", labels_with(kernel, {{"allocation", "device"}}));
  if (on_device && low(kernel) >= kSlow * high(on_device)) {
    draft.advise(fmt::format("Kernels pay for it: {} on such a buffer, {} on a plain one.",
                             value_text(kernel), value_text(on_device)));
  }
  return draft.cite({copy, kernel, on_device}).done();
}

Verdict write_map_reads_back(const Subject& subject) {
  const double shortest_copy = kPastRoundTrip * round_trip(subject);
  const Rows reading = those(warm(subject, "map_time", {{"access", "write"}}), [&](Row map) {
    return takes(subject, map, kCopies) && map->value() >= shortest_copy;
  });
  const auto invalidating = [&](Row map) {
    return subject.row("map_time", labels_with(map, {{"access", "invalidate"}}));
  };
  const Row worst = greatest(reading, [&](Row map) {
    return std::tuple(invalidating(map) != nullptr, size_of(map),
                      label_of(map, "allocation") == "alloc_host");
  });
  if (!worst) return std::nullopt;
  Draft draft("write-map-reads-back", common_labels(reading));
  draft.note().say(fmt::format(
      "Mapping {} {} buffer for writing takes {} ({}): the driver first copies its contents to "
      "the host.",
      a_size(worst), buffer_text(worst), value_text(worst), rate_text(worst)));
  const Row invalidate = invalidating(worst);
  const Row write =
      subject.row("copy_time", {{"direction", "h2d"}, {"size", label_of(worst, "size")}});
  if (invalidate && invalidate->value() <= kCopies * worst->value()) {
    draft.advise(fmt::format("To overwrite all of it, map with CL_MAP_WRITE_INVALIDATE_REGION: {}.",
                             value_text(invalidate)));
  } else {
    draft.advise(invalidate ? fmt::format("CL_MAP_WRITE_INVALIDATE_REGION does not help ({}).",
                                          value_text(invalidate))
                            : "CL_MAP_WRITE_INVALIDATE_REGION (OpenCL 1.2) was not measured.");
    draft.advise(fmt::format("To overwrite all of it, use clEnqueueWriteBuffer{}.",
                             write ? ": " + value_text(write) + " from pinned memory" : ""));
  }
  return draft.cite({worst, invalidate, plain_copy(subject, worst).row, write})
      .cite(reading)
      .done();
}

}  // namespace clbench::findings
