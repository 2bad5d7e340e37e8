// Each sample times a transfer alone, other work alone, and both together:
//
//   transfer  |======|
//   work               |======|
//   together                    |======|        overlap 1
//                               |======|======| overlap 0
#include <cmath>

#include "server/benchmarks/overlap.h"
#include "server/harness/spin.h"
#include "server/harness/tuning.h"

namespace clbench {
namespace {

using namespace std::chrono_literals;

// Under a millisecond, the round trips that `together` saves would pass for an overlap.
constexpr Seconds kShortestPart = 1.4ms;

// A copy, repeated until it lasts long enough.
class Transfer {
 public:
  Transfer(Workspace& workspace, const Route& route, cl::CommandQueue queue)
      : copy_(route.copy(workspace)), queue_(std::move(queue)) {
    duration_ = std::min(time_alone(), time_alone());
    while (duration_ < kShortestPart) {
      repeats_ = static_cast<std::size_t>(
          std::ceil(static_cast<double>(repeats_) * std::min(16.0, kShortestPart / duration_)));
      duration_ = std::min(time_alone(), time_alone());
    }
  }

  Seconds duration() const { return duration_; }
  Seconds time_alone() {
    return time_between([] {}, [] {}, true);
  }

  // `before` runs ahead of the transfer's calls, and `meanwhile` between them and the wait.
  Seconds time_between(const std::function<void()>& before, const std::function<void()>& meanwhile,
                       bool flush) {
    return copy_.around([&] {
      std::vector<cl::Event> copies(repeats_);
      return time_of([&] {
        before();
        for (cl::Event& event : copies) event = copy_.enqueue(queue_);
        if (flush) queue_.flush();
        meanwhile();
        cl::Event::waitForEvents(copies);
      });
    });
  }

 private:
  CheckedCopy copy_;
  cl::CommandQueue queue_;
  std::size_t repeats_ = 1;
  Seconds duration_{};
};

struct ThreeTimes {
  Seconds transfer;
  Seconds work;
  Seconds together;
};
using TimeAll = std::function<ThreeTimes()>;

Variant overlap_variant(const Figure& figure, const std::string& work_name,
                        const std::function<TimeAll()>& prepare) {
  auto history = std::make_shared<std::vector<ThreeTimes>>();
  const auto trial = [=]() -> Trial {
    return [history, time_all = prepare()] {
      const ThreeTimes& times = history->emplace_back(time_all());
      return std::vector{overlap_ratio(times.transfer, times.work, times.together)};
    };
  };
  const auto add_timeline = [=](v1::Measurement& measurement) {
    const auto median_of = [&](Seconds ThreeTimes::* part) {
      std::vector<double> seconds;
      for (const ThreeTimes& times : *history) seconds.push_back((times.*part).count());
      return median(seconds);
    };
    v1::Timeline& timeline = *measurement.mutable_timeline();
    for (const auto& [part_name, part] : {std::pair(std::string("transfer"), &ThreeTimes::transfer),
                                          {work_name, &ThreeTimes::work}}) {
      v1::Timeline::Part& entry = *timeline.add_parts();
      entry.set_name(part_name);
      entry.set_alone_seconds(median_of(part));
    }
    timeline.set_together_seconds(median_of(&ThreeTimes::together));
  };
  return {{figure}, trial, add_timeline};
}

TimeAll beside_host_work(Workspace& workspace, const Route& route, bool flush) {
  Transfer transfer(workspace, route, workspace.session().queue());
  const auto time_work = [](std::uint64_t amount) { return time_of([=] { host_work(amount); }); };
  const std::uint64_t amount = tune_amount(transfer.duration(), std::uint64_t{1} << 24, time_work);
  return [=]() mutable {
    return ThreeTimes{transfer.time_alone(), time_work(amount),
                      transfer.time_between([] {}, [=] { host_work(amount); }, flush)};
  };
}

TimeAll beside_kernel(Workspace& workspace, const Route& route, const std::string& queues) {
  Session& session = workspace.session();
  const cl::CommandQueue copy_queue =
      queues == "out_of_order" ? session.out_of_order_queue() : session.queue();
  const cl::CommandQueue kernel_queue = queues == "two" ? session.queue(1) : copy_queue;
  Transfer transfer(workspace, route, copy_queue);
  return [=, spin = Spin(workspace, transfer.duration())]() mutable {
    const auto together = [&] {
      // The kernel goes first, so that a transfer whose call blocks can still hide behind it.
      cl::Event kernel;
      const auto start_kernel = [&] {
        kernel = spin.enqueue(kernel_queue);
        if (queues == "two") kernel_queue.flush();
      };
      return transfer.time_between(start_kernel, [&] { kernel.wait(); }, true);
    };
    return ThreeTimes{transfer.time_alone(), spin.time(kernel_queue),
                      spin.check().around(together)};
  };
}

}  // namespace

void measure_side_by_side(Bench& bench, Workspace& workspace, Bytes size, bool is_headline) {
  const bool quick = bench.by_profile(true, false, false);
  // Pageable copies can be ten times slower, so less data lasts long enough.
  const Bytes pageable_size = quick ? bench.size(4 * kMiB) : size;
  for (const Direction direction : kDirections) {
    for (const HostKind kind : kHostKinds) {
      const Route route{direction, kind, kind == HostKind::kPageable ? pageable_size : size};
      // A pinned upload gets every variant; the others, unless all are asked for, only the
      // likeliest.
      const bool main_route = route.is(Direction::kToDevice, HostKind::kPinned);
      const bool all = main_route || bench.full_matrix();
      if (!all && direction == Direction::kToHost && quick) continue;
      for (const bool flush : {true, false}) {
        if (!all && !flush) continue;
        bench.measure(overlap_variant(
            {kHostOverlap, route.labels({{"flush", truth(flush)}}),
             headline_if(is_headline && main_route && flush, "Overlap with host")},
            "host work", [&] { return beside_host_work(workspace, route, flush); }));
      }
      for (const std::string queues : {"one", "two", "out_of_order"}) {
        if (!all && (queues != "two" || quick)) continue;
        bench.measure(overlap_variant(
            {kComputeOverlap, route.labels({{"queues", queues}}),
             headline_if(is_headline && main_route && queues == "two", "Overlap with kernel")},
            "kernel", [&] { return beside_kernel(workspace, route, queues); }));
      }
    }
  }
}

}  // namespace clbench
