// How fast does data move between the host and the device, and within the device?
#include "server/benchmarks/transfer.h"

#include "server/benchmarks/catalogue.h"
#include "server/harness/tuning.h"

namespace clbench {
namespace {

using namespace std::chrono_literals;

constexpr Metric kLatency{"latency", "s", v1::BETTER_LOWER,
                          "a 64-byte transfer, from enqueue to completion"};
constexpr Metric kHalfPeakSize{"half_peak_size", "B", v1::BETTER_UNSPECIFIED,
                               "the size at which a transfer reaches half of its peak bandwidth"};

constexpr Bytes kLatencySize = 64;

std::string title(Direction direction, HostKind kind) {
  return (direction == Direction::kToDevice ? "To device, " : "To host, ") + name(kind);
}

void measure_latency(Bench& bench, Workspace& workspace) {
  for (const Direction direction : kDirections) {
    std::vector<Variant> variants;
    for (const HostKind kind : kHostKinds) {
      const Route route{direction, kind, kLatencySize};
      variants.push_back(
          {{{kLatency,
             {{"direction", name(direction)}, {"memory", name(kind)}},
             headline_if(route.is(Direction::kToDevice, HostKind::kPinned), "Small-copy latency")}},
           [&, route] {
             return timed_copy(workspace, route.copy(workspace),
                               [](Seconds time) { return time.count(); });
           }});
    }
    bench.measure(variants);
  }
}

Variant bandwidth(Workspace& workspace, const Route& route, bool is_headline) {
  return {{{kTransferBandwidth, route.labels(),
            headline_if(is_headline, title(route.direction, route.kind))}},
          [&workspace, route] {
            return timed_copy(workspace, route.copy(workspace),
                              [route](Seconds time) { return rate(route.size, time); });
          }};
}

void report_half_peak(Bench& bench, Direction direction, HostKind kind,
                      const std::vector<SweepPoint>& sweep) {
  const Figure figure{kHalfPeakSize, {{"direction", name(direction)}, {"memory", name(kind)}}};
  if (const std::optional<Estimate> size = half_peak_size(sweep))
    return bench.report(figure, *size);
  bench.report(figure, unsupported(sweep.size() < 2 ? "it takes a sweep of sizes"
                                                    : "the smallest size is already past it"));
}

void measure_sweep(Bench& bench, Workspace& workspace, const std::vector<Bytes>& sizes) {
  for (const Direction direction : kDirections) {
    std::map<HostKind, std::vector<SweepPoint>> sweeps;
    for (const Bytes size : sizes) {
      std::vector<Variant> pair;
      pair.reserve(kHostKinds.size());
      for (const HostKind kind : kHostKinds) {
        pair.push_back(bandwidth(workspace, {direction, kind, size}, size == sizes.back()));
      }
      const auto estimates = bench.measure(pair);
      for (std::size_t i = 0; i < pair.size(); ++i) {
        if (!estimates[i]) continue;
        sweeps[kHostKinds.at(i)].push_back({static_cast<double>(size), *estimates[i]});
      }
    }
    for (const HostKind kind : kHostKinds) report_half_peak(bench, direction, kind, sweeps[kind]);
  }
}

// Copies run back to back, since one alone can be shorter than the round trip that times it.
Trial copies_on_device(Workspace& workspace, Bytes size) {
  const auto from = workspace.device(size, Slot::kFirst);
  const auto to = workspace.device(size, Slot::kSecond);
  const auto time_copies = [=, queue = workspace.session().queue()](std::uint64_t count) {
    return time_of([&] {
      cl::Event last;
      for (std::uint64_t left = count; left > 0; --left) {
        queue.enqueueCopyBuffer(from->buffer(), to->buffer(), 0, 0, size, nullptr,
                                left == 1 ? &last : nullptr);
      }
      last.wait();
    });
  };
  from->hold_pattern(words_in(size));
  const std::uint64_t count = tune_amount(2ms, 16, time_copies);
  return [=, check = CopyCheck(workspace, from, to, size)]() mutable {
    return std::vector{rate(count * size, check.around([&] { return time_copies(count); }))};
  };
}

void measure_shared_virtual(Bench& bench, Workspace& workspace, Bytes size) {
  std::shared_ptr<DeviceMemory> shared;
  for (const Direction direction : kDirections) {
    const Labels labels = sized(size, {{"direction", name(direction)}, {"memory", "svm"}});
    bench.measure({{{kTransferBandwidth, labels}}, [&] {
                     if (!shared) shared = workspace.shared_virtual(size);
                     const CheckedCopy copy(workspace, direction,
                                            workspace.host(HostKind::kPinned, size), shared, size);
                     return timed_copy(workspace, copy,
                                       [size](Seconds time) { return rate(size, time); });
                   }});
  }
}

void run(Bench& bench, Workspace& workspace) {
  // Large copies take most of the time, and past 16 MiB the curve is nearly flat.
  std::vector<Bytes> standard = geometric_steps(4 * kKiB, 16 * kMiB, 4);
  standard.push_back(128 * kMiB);
  const std::vector<Bytes> sizes = bench.sizes(bench.by_profile(
      geometric_steps(4 * kKiB, 16 * kMiB, 8), standard, geometric_steps(4 * kKiB, kGiB, 2)));
  measure_sweep(bench, workspace, sizes);
  measure_staged(bench, workspace, sizes.back());

  const Bytes middling = bench.size(bench.by_profile(16 * kMiB, 64 * kMiB, 256 * kMiB));
  measure_duplex(bench, workspace, HostKind::kPinned, middling);
  if (bench.full_matrix()) measure_duplex(bench, workspace, HostKind::kPageable, middling);

  for (const Bytes size : sizes) {
    bench.measure({{{kTransferBandwidth, sized(size, {{"direction", "d2d"}}),
                     headline_if(size == sizes.back(), "Within the device")}},
                   [&] { return copies_on_device(workspace, size); }});
  }
  measure_latency(bench, workspace);
  measure_shared_virtual(bench, workspace, middling);
}

}  // namespace

Benchmark transfer_benchmark() {
  return {"transfer",
          "How fast data moves to, from and within the device",
          1,
          {kTransferBandwidth, kLatency, kHalfPeakSize, kDuplexBandwidth, kHostCopyBandwidth,
           kSharedBandwidth},
          {{"direction", {"h2d", "d2h", "d2d", "bidirectional"}},
           {"memory", {"pageable", "pinned", "staged", "svm"}},
           {"size", {}},
           {"devices", {"alone", "all"}}},
          run};
}

}  // namespace clbench
