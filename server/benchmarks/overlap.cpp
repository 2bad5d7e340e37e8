// Does a non-blocking transfer really leave the host, and the device, free for other work?
#include <cmath>
#include <numeric>

#include "embedded/pipeline.cl.h"
#include "server/benchmarks/benchmarks.h"
#include "server/harness/spin.h"
#include "server/harness/tuning.h"

namespace clbench {
namespace {

using namespace std::chrono_literals;
using namespace metric;

// How long does the host stay inside a call that promised not to block?
Samples call_times(Workspace& workspace, Route route, Blocking blocking) {
  CheckedCopy copy(workspace, route);
  const cl::CommandQueue& queue = workspace.session().queue();
  const auto call = [&] {
    const Stopwatch watch;
    const cl::Event done = copy.enqueue(queue, blocking);
    if (blocking == Blocking::kNo) queue.flush();
    const Seconds in_call = watch.elapsed();
    done.wait();
    const Seconds in_all = watch.elapsed();
    return Sample(in_call, in_all, in_call / in_all);
  };
  if (route.needs_second_warm_up()) copy.around(call);
  for (;;) co_yield copy.around(call);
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
    for (const Direction direction : kEachWay) {
      if (costly && quick && direction == Direction::kToHost) continue;
      std::vector<Trial> trials;
      for (const Memory memory : kHostMemories) {
        const Route route{direction, memory, size};
        for (const Blocking blocking : {Blocking::kNo, Blocking::kYes}) {
          if (costly && blocking == Blocking::kYes) continue;
          const Variant variant = route.variant().with({blocking});
          std::vector<Figure> figures = {{kCallTime, variant}, {kCompletionTime, variant}};
          if (blocking == Blocking::kNo) {
            figures.push_back({kEnqueueShare, route.variant(),
                               headline_if(largest && direction == Direction::kToDevice,
                                           "Host blocked, " + Label(memory).value)});
          }
          trials.push_back({figures, call_times(workspace, route, blocking)});
        }
      }
      bench.interleave(trials);
    }
  }
}

// Under a millisecond, the round trips that `together` saves would pass for an overlap.
constexpr Seconds kShortestPart = 1.4ms;

// How many copies last long enough, and how long that is. No time, until it has been measured.
struct Pace {
  std::size_t repeats = 1;
  Seconds duration{};
};

// A copy, repeated until it lasts long enough. A route's variants share the search for its pace.
class Transfer {
 public:
  Transfer(Workspace& workspace, const Route& route, cl::CommandQueue queue, Pace& shared)
      : copy_(workspace, route), queue_(std::move(queue)), pace_(shared) {
    if (route.needs_second_warm_up()) copy_.time(queue_);
    if (pace_.duration == 0s) pace_.duration = std::min(time_alone(), time_alone());
    while (pace_.duration < kShortestPart) {
      pace_.repeats = static_cast<std::size_t>(std::ceil(
          static_cast<double>(pace_.repeats) * std::min(16.0, kShortestPart / pace_.duration)));
      pace_.duration = std::min(time_alone(), time_alone());
    }
    shared = pace_;
  }

  Seconds duration() const { return pace_.duration; }
  Seconds time_alone() {
    return time_between([] {}, [] {}, true);
  }

  // `before` runs ahead of the transfer's calls, and `meanwhile` between them and the wait.
  Seconds time_between(const std::function<void()>& before, const std::function<void()>& meanwhile,
                       bool flush) {
    return copy_.around([&] {
      std::vector<cl::Event> copies(pace_.repeats);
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
  Pace pace_;
};

// Each sample times a transfer alone, other work alone, and both together:
//
//   transfer  |======|
//   work               |======|
//   together                    |======|        overlap 1
//                               |======|======| overlap 0
Reading overlap(Seconds transfer, const char* work_name, Seconds work, Seconds together) {
  Reading reading(overlap_ratio(transfer, work, together));
  v1::Timeline& timeline = reading.timeline.emplace();
  for (const auto& [name, alone] : {std::pair("transfer", transfer), {work_name, work}}) {
    v1::Timeline::Part& part = *timeline.add_parts();
    part.set_name(name);
    part.set_alone_seconds(alone.count());
  }
  timeline.set_together_seconds(together.count());
  return reading;
}

Samples beside_host_work(Workspace& workspace, Route route, Flush flush, Pace& pace) {
  Transfer transfer(workspace, route, workspace.session().queue(), pace);
  const auto time_work = [](std::uint64_t amount) { return time_of([=] { host_work(amount); }); };
  const std::uint64_t amount = tune_amount(transfer.duration(), std::uint64_t{1} << 24, time_work);
  const auto time_together = [&] {
    return transfer.time_between([] {}, [&] { host_work(amount); }, flush == Flush::kYes);
  };
  time_together();
  co_yield kWarmedUp;
  for (;;) {
    const Seconds alone = transfer.time_alone();
    const Seconds work = time_work(amount);
    co_yield overlap(alone, "host work", work, time_together());
  }
}

Samples beside_kernel(Workspace& workspace, Route route, Queues queues, Pace& in_order) {
  Session& session = workspace.session();
  const cl::CommandQueue& copy_queue =
      queues == Queues::kOutOfOrder ? session.out_of_order_queue() : session.queue();
  const cl::CommandQueue& kernel_queue = queues == Queues::kTwo ? session.queue(1) : copy_queue;
  Pace out_of_order;
  Transfer transfer(workspace, route, copy_queue,
                    queues == Queues::kOutOfOrder ? out_of_order : in_order);
  Spin spin(workspace, transfer.duration());
  const auto time_together = [&] {
    // The kernel goes first, so that a transfer whose call blocks can still hide behind it.
    cl::Event kernel;
    const auto start_kernel = [&] {
      kernel = spin.enqueue(kernel_queue);
      if (queues == Queues::kTwo) kernel_queue.flush();
    };
    return transfer.time_between(start_kernel, [&] { kernel.wait(); }, true);
  };
  spin.check().around(time_together);
  co_yield kWarmedUp;
  for (;;) {
    const Seconds alone = transfer.time_alone();
    const Seconds work = spin.time(kernel_queue);
    co_yield overlap(alone, "kernel", work, spin.check().around(time_together));
  }
}

void measure_side_by_side(Bench& bench, Workspace& workspace, Bytes size, bool is_headline) {
  const bool quick = bench.by_profile(true, false, false);
  // Pageable copies can be ten times slower, so less data lasts long enough.
  const Bytes pageable_size = quick ? bench.size(4 * kMiB) : size;
  for (const Direction direction : kEachWay) {
    for (const Memory memory : kHostMemories) {
      const Route route{direction, memory, memory == Memory::kPageable ? pageable_size : size};
      const bool shown = is_headline && route.is_pinned_upload();
      // The other routes get only the likeliest variants, unless all are asked for.
      const bool all = route.is_pinned_upload() || bench.full_matrix();
      if (!all && direction == Direction::kToHost && quick) continue;
      Pace pace;
      for (const Flush flush : {Flush::kYes, Flush::kNo}) {
        if (!all && flush == Flush::kNo) continue;
        bench.measure({kHostOverlap, route.variant().with({flush}),
                       headline_if(shown && flush == Flush::kYes, "Overlap with host")},
                      beside_host_work(workspace, route, flush, pace));
      }
      for (const Queues queues : {Queues::kOne, Queues::kTwo, Queues::kOutOfOrder}) {
        if (!all && (queues != Queues::kTwo || quick)) continue;
        bench.measure({kComputeOverlap, route.variant().with({queues}),
                       headline_if(shown && queues == Queues::kTwo, "Overlap with kernel")},
                      beside_kernel(workspace, route, queues, pace));
      }
    }
  }
}

// A buffer to each chunk: OpenCL does not let two queues change one buffer at once.
using Chunks = std::vector<DeviceBlock>;

Chunks allocate_chunks(Session& session, Bytes size, std::size_t count) {
  Chunks chunks;
  while (chunks.size() < count) chunks.push_back(DeviceBlock::plain(session, size / count));
  return chunks;
}

// What overlap is worth to a whole job. With three queues, and a kernel as long as the upload:
//
//   serial    |  upload   |  kernel   | download  |
//   chunked   |u1|u2|u3|u4|
//                |k1|k2|k3|k4|
//                   |d1|d2|d3|d4|
Samples pipeline_times(const Bench& bench, Workspace& workspace, Bytes size) {
  Session& session = workspace.session();
  const std::size_t words = words_in(size);
  const auto input = workspace.host(Memory::kPinned, size, Slot::kFirst);
  const auto output = workspace.host(Memory::kPinned, size, Slot::kSecond);
  cl::Kernel kernel = session.kernel(kernels::pipeline_cl, "process");
  const std::size_t group = session.group_size(kernel);
  input->hold_pattern(words);
  output->forget();

  std::uint64_t length = 1;
  const auto process = [&](const cl::CommandQueue& queue, const DeviceBlock& chunk,
                           std::size_t count, Word key, const std::vector<cl::Event>& after) {
    const Affine total = steps(length);
    set_arguments(kernel, chunk.buffer(), key, static_cast<Word>(length), kStep.a, kStep.c, total.a,
                  total.c);
    cl::Event done;
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, count / 4, std::gcd(count / 4, group),
                               after.empty() ? nullptr : &after, &done);
    return done;
  };
  // One chunk is the serial form, on one queue.
  const auto time = [&](const Chunks& chunks, bool verify_in_full) {
    const Word key = workspace.fresh_key();
    const std::size_t each = words / chunks.size();
    const int spread = chunks.size() > 1 ? 1 : 0;
    const cl::CommandQueue& up = session.queue(0);
    const cl::CommandQueue& work = session.queue(spread);
    const cl::CommandQueue& down = session.queue(2 * spread);
    if (verify_in_full) output->poison(words);
    const Seconds taken = time_of([&] {
      cl::Event last;
      for (std::size_t i = 0; i < chunks.size(); ++i) {
        const cl::Event sent = chunks[i].write(up, 0, input->words(words).subspan(i * each, each));
        up.flush();
        const std::vector processed = {process(work, chunks[i], each, key, {sent})};
        work.flush();
        down.enqueueReadBuffer(chunks[i].buffer(), CL_FALSE, 0, each * sizeof(Word),
                               &output->words(words)[i * each], &processed, &last);
        down.flush();
      }
      last.wait();
    });
    if (verify_in_full) output->verify(0, words, key);
    for (std::size_t first = 0; first < words; first += each) {
      for (const std::size_t at : {first, first + each - 1}) output->verify(at, at + 1, key);
    }
    return taken;
  };

  // The kernel is to last about as long as the upload.
  const Chunks whole = allocate_chunks(session, size, 1);
  const auto upload = [&] { whole[0].write(session.queue(), 0, input->words(words)).wait(); };
  length =
      tune_amount(std::min(time_of(upload), time_of(upload)), kMostLoopTurns, [&](auto amount) {
        length = amount;
        return time_of([&] { process(session.queue(), whole[0], words, 0, {}).wait(); });
      });

  Chunks best;
  Seconds best_time = Seconds::max();
  for (const Bytes count :
       geometric_steps(bench.by_profile(4, 2, 2), bench.by_profile(8, 16, 64), 2)) {
    const Chunks chunks = allocate_chunks(session, size, count);
    // The first use of a buffer includes its allocation.
    const Seconds taken = std::min(time(chunks, false), time(chunks, false));
    if (taken < best_time) std::tie(best_time, best) = std::tie(taken, chunks);
  }

  const Variant details{kChunks(best.size())};
  time(whole, true);
  time(best, true);
  // See Route::needs_second_warm_up().
  time(best, false);
  co_yield kWarmedUp;
  for (;;) {
    const Seconds serial = time(whole, false);
    const Seconds chunked = time(best, false);
    co_yield Sample(Reading(serial / chunked, details), serial, Reading(chunked.count(), details));
  }
}

}  // namespace

void run_overlap(Bench& bench, Workspace& workspace) {
  measure_calls(bench, workspace);

  const std::vector<Bytes> sizes = bench.sizes(
      bench.by_profile<std::vector<Bytes>>({16 * kMiB}, {16 * kMiB}, {16 * kMiB, 128 * kMiB}));
  for (const Bytes size : sizes)
    measure_side_by_side(bench, workspace, size, size == sizes.front());

  const Bytes size = bench.size(bench.by_profile(16 * kMiB, 64 * kMiB, 256 * kMiB));
  bench.measure_all({{kPipelineGain, {kSize(size)}, "Pipeline gain"},
                     {kPipelineTime, {Form::kSerial, kSize(size)}},
                     {kPipelineTime, {Form::kChunked, kSize(size)}}},
                    pipeline_times(bench, workspace, size));
}

}  // namespace clbench
