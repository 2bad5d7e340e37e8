// Does a non-blocking transfer really leave the host, and the device, free for other work?
#include "server/benchmarks/overlap.h"

#include "server/benchmarks/catalogue.h"

namespace clbench {
namespace {

constexpr Metric kCallTime{"call_time", "s", v1::BETTER_LOWER,
                           "time inside a transfer's call, and its flush if non-blocking"};
constexpr Metric kCompletionTime{"completion_time", "s", v1::BETTER_LOWER,
                                 "time from a transfer's call to its completion"};
constexpr Metric kEnqueueShare{
    "enqueue_share", "ratio", v1::BETTER_LOWER,
    "the part of a non-blocking transfer that the host spends inside the call and its flush", true};

// How long does the host stay inside a call that promised not to block?
Variant call_times(Workspace& workspace, const Route& route, Blocking blocking, bool is_headline) {
  const Labels labels = route.labels({{"blocking", truth(blocking == Blocking::kYes)}});
  std::vector<Figure> figures = {{kCallTime, labels}, {kCompletionTime, labels}};
  if (blocking == Blocking::kNo) {
    figures.push_back({kEnqueueShare, route.labels(),
                       headline_if(is_headline, "Host blocked, " + name(route.kind))});
  }
  const auto prepare = [&workspace, route, blocking]() -> Trial {
    return [copy = route.copy(workspace), queue = workspace.session().queue(), blocking]() mutable {
      return copy.around([&] {
        const Stopwatch watch;
        const cl::Event done = copy.enqueue(queue, blocking);
        if (blocking == Blocking::kNo) queue.flush();
        const Seconds in_call = watch.elapsed();
        done.wait();
        const Seconds in_all = watch.elapsed();
        return std::vector{in_call.count(), in_all.count(), in_call / in_all};
      });
    };
  };
  return {figures, prepare};
}

void measure_calls(Bench& bench, Workspace& workspace) {
  // Only a large transfer outgrows the staging buffers that let a pageable one return at once.
  const std::vector<Bytes> sizes = bench.sizes(bench.by_profile<std::vector<Bytes>>(
      {4 * kMiB, 128 * kMiB}, {kMiB, 16 * kMiB, 128 * kMiB},
      {64 * kKiB, kMiB, 16 * kMiB, 64 * kMiB, 128 * kMiB, 256 * kMiB, 512 * kMiB}));
  const bool quick = bench.by_profile(true, false, false) && !bench.full_matrix();
  for (const Bytes size : sizes) {
    const bool largest = size == sizes.back();
    const bool costly = largest && sizes.size() > 1 && !bench.full_matrix();
    for (const Direction direction : kDirections) {
      if (costly && quick && direction == Direction::kToHost) continue;
      std::vector<Variant> variants;
      for (const HostKind kind : kHostKinds) {
        const Route route{direction, kind, size};
        variants.push_back(call_times(workspace, route, Blocking::kNo,
                                      largest && direction == Direction::kToDevice));
        if (!costly) variants.push_back(call_times(workspace, route, Blocking::kYes, false));
      }
      bench.measure(variants);
    }
  }
}

void run(Bench& bench, Workspace& workspace) {
  measure_calls(bench, workspace);
  const std::vector<Bytes> sizes = bench.sizes(
      bench.by_profile<std::vector<Bytes>>({16 * kMiB}, {16 * kMiB}, {16 * kMiB, 128 * kMiB}));
  for (const Bytes size : sizes)
    measure_side_by_side(bench, workspace, size, size == sizes.front());
  measure_pipeline(bench, workspace,
                   bench.size(bench.by_profile(16 * kMiB, 64 * kMiB, 256 * kMiB)));
}

}  // namespace

Benchmark overlap_benchmark() {
  return {"overlap",
          "Whether a non-blocking transfer leaves the host and the device free",
          1,
          {kCallTime, kCompletionTime, kEnqueueShare, kHostOverlap, kComputeOverlap, kPipelineTime,
           kPipelineGain},
          {{"direction", {"h2d", "d2h"}},
           {"memory", {"pageable", "pinned"}},
           {"size", {}},
           {"blocking", {"true", "false"}},
           {"flush", {"true", "false"}},
           {"queues", {"one", "two", "out_of_order"}},
           {"form", {"serial", "chunked"}}},
          run};
}

}  // namespace clbench
