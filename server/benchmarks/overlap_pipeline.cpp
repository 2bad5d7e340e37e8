// What overlap is worth to a whole job. With three queues, and a kernel as long as the upload:
//
//   serial    |  upload   |  kernel   | download  |
//   chunked   |u1|u2|u3|u4|
//                |k1|k2|k3|k4|
//                   |d1|d2|d3|d4|
#include <numeric>

#include "embedded/pipeline.cl.h"
#include "server/benchmarks/overlap.h"
#include "server/harness/spin.h"
#include "server/harness/tuning.h"

namespace clbench {
namespace {

// A buffer to each chunk: OpenCL does not let two queues change one buffer at once.
using Chunks = std::vector<DeviceBlock>;

class Pipeline {
 public:
  Pipeline(Workspace& workspace, Bytes size)
      : workspace_(workspace),
        session_(workspace.session()),
        words_(words_in(size)),
        input_(workspace.host(HostKind::kPinned, size, Slot::kFirst)),
        output_(workspace.host(HostKind::kPinned, size, Slot::kSecond)),
        kernel_(session_.kernel(kernels::pipeline_cl, "process")) {
    input_->hold_pattern(words_);
    output_->forget();
  }

  Chunks allocate(std::size_t count) const {
    Chunks chunks;
    while (chunks.size() < count) {
      chunks.push_back(DeviceBlock::plain(session_, words_ / count * sizeof(Word)));
    }
    return chunks;
  }

  // Makes the kernel last about as long as the upload.
  void balance(const DeviceBlock& whole) {
    const auto time_upload = [&] {
      return time_of([&] { whole.write(session_.queue(), 0, input_->words(words_)).wait(); });
    };
    const Seconds upload = std::min(time_upload(), time_upload());
    steps_ = tune_amount(upload, kMostLoopTurns, [&](std::uint64_t amount) {
      steps_ = amount;
      return time_of([&] { process(session_.queue(), whole, words_, 0, {}).wait(); });
    });
  }

  // One chunk is the serial form, on one queue.
  Seconds time(const Chunks& chunks, bool verify_in_full) {
    const Word key = workspace_.fresh_key();
    const std::size_t each = words_ / chunks.size();
    if (verify_in_full) output_->poison(words_);
    const Seconds time = time_of([&] { run(chunks, each, key); });
    if (verify_in_full) output_->verify(0, words_, key);
    for (std::size_t first = 0; first < words_; first += each) {
      for (const std::size_t at : {first, first + each - 1}) output_->verify(at, at + 1, key);
    }
    return time;
  }

 private:
  void run(const Chunks& chunks, std::size_t each, Word key) {
    const int spread = chunks.size() > 1 ? 1 : 0;
    const cl::CommandQueue& up = session_.queue(0);
    const cl::CommandQueue& work = session_.queue(spread);
    const cl::CommandQueue& down = session_.queue(2 * spread);
    cl::Event last;
    for (std::size_t i = 0; i < chunks.size(); ++i) {
      const cl::Event uploaded =
          chunks[i].write(up, 0, input_->words(words_).subspan(i * each, each));
      up.flush();
      const std::vector processed = {process(work, chunks[i], each, key, {uploaded})};
      work.flush();
      down.enqueueReadBuffer(chunks[i].buffer(), CL_FALSE, 0, each * sizeof(Word),
                             &output_->words(words_)[i * each], &processed, &last);
      down.flush();
    }
    last.wait();
  }

  cl::Event process(const cl::CommandQueue& queue, const DeviceBlock& chunk, std::size_t words,
                    Word key, const std::vector<cl::Event>& after) {
    const Affine total = steps(steps_);
    set_arguments(kernel_, chunk.buffer(), key, static_cast<Word>(steps_), kStep.a, kStep.c,
                  total.a, total.c);
    cl::Event done;
    queue.enqueueNDRangeKernel(kernel_, cl::NullRange, words / 4, std::gcd(words / 4, group_),
                               after.empty() ? nullptr : &after, &done);
    return done;
  }

  Workspace& workspace_;
  Session& session_;
  std::size_t words_;
  std::shared_ptr<HostMemory> input_;
  std::shared_ptr<HostMemory> output_;
  cl::Kernel kernel_;
  std::size_t group_ = session_.group_size(kernel_);
  std::uint64_t steps_ = 1;
};

Chunks best_chunking(Pipeline& pipeline, const std::vector<std::size_t>& counts) {
  Chunks best;
  Seconds best_time = Seconds::max();
  for (const std::size_t count : counts) {
    const Chunks chunks = pipeline.allocate(count);
    // The first use of a buffer includes its allocation.
    const Seconds time = std::min(pipeline.time(chunks, false), pipeline.time(chunks, false));
    if (time < best_time) {
      best_time = time;
      best = chunks;
    }
  }
  return best;
}

}  // namespace

void measure_pipeline(Bench& bench, Workspace& workspace, Bytes size) {
  Chunks chunked;
  const auto prepare = [&]() -> Trial {
    auto pipeline = std::make_shared<Pipeline>(workspace, size);
    const Chunks whole = pipeline->allocate(1);
    pipeline->balance(whole.front());
    chunked = best_chunking(*pipeline, bench.by_profile<std::vector<std::size_t>>(
                                           {4, 8}, {2, 4, 8, 16}, {2, 4, 8, 16, 32, 64}));
    return [&chunked, pipeline, whole, first = true]() mutable {
      const Seconds serial_time = pipeline->time(whole, first);
      const Seconds chunked_time = pipeline->time(chunked, std::exchange(first, false));
      return std::vector{serial_time / chunked_time, serial_time.count(), chunked_time.count()};
    };
  };
  const auto add_chunk_count = [&](v1::Measurement& measurement) {
    if (label(measurement.labels(), "form") == "serial") return;
    (*measurement.mutable_details())["chunks"] = std::to_string(chunked.size());
  };
  bench.measure({{{kPipelineGain, sized(size), "Pipeline gain"},
                  {kPipelineTime, sized(size, {{"form", "serial"}})},
                  {kPipelineTime, sized(size, {{"form", "chunked"}})}},
                 prepare,
                 add_chunk_count});
}

}  // namespace clbench
