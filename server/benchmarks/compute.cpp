// How many multiply-adds a second can the device do, in each type?
#include <algorithm>
#include <bit>
#include <tuple>
#include <utility>

#include "common/text/text.h"
#include "embedded/compute.cl.h"
#include "server/benchmarks/benchmarks.h"
#include "server/harness/lead_in.h"
#include "server/harness/special_units.h"
#include "server/harness/tuning.h"

namespace clbench {
namespace {

using namespace std::chrono_literals;

using Kernels = std::vector<ComputeKernel>;

// A key of a measurement's `details`.
constexpr LabelKey kThrough{"through"};

// `extension` is empty if every device has the type.
Kernels plain_kernels(const cl::Device& device, const std::string& options,
                      cl_device_info native_width, const std::string& extension = "",
                      cl_uint fewest_lanes = 1) {
  if (!extension.empty() && !has_extension(device, extension))
    throw unsupported("the device lacks " + extension);
  cl_uint width = 1;
  device.getInfo(native_width, &width);
  const cl_uint lanes = std::bit_floor(std::clamp(width, fewest_lanes, 16U));
  return {{kernels::compute_cl, "multiply_add", options + " -DLANES=" + std::to_string(lanes),
           lanes, extension}};
}

Kernels fp32_kernels(const cl::Device& device) {
  return plain_kernels(device, "-DSCALAR=float", CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
}

Kernels fp64_kernels(const cl::Device& device) {
  return plain_kernels(device, "-DSCALAR=double -DNEEDS_FP64", CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE,
                       "cl_khr_fp64");
}

// GPUs reach their fp16 rate only on pairs, whatever width they report.
Kernels fp16_kernels(const cl::Device& device) {
  return plain_kernels(device, "-DSCALAR=half -DNEEDS_FP16", CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF,
                       "cl_khr_fp16", /*fewest_lanes=*/2);
}

Kernels int32_kernels(const cl::Device& device) {
  return plain_kernels(device, "-DSCALAR=int", CL_DEVICE_NATIVE_VECTOR_WIDTH_INT);
}

// How many rounds a work-item does.
struct Depth {
  std::uint64_t usual = 32;
  // In a short sample. The sums must stay within the whole numbers that the type holds.
  std::uint64_t deep = 128;
};

struct Arithmetic {
  NumberType label;
  // To be tried in turn.
  Kernels (*kernels)(const cl::Device&);
  const char* unit;
  const char* headline = "";
  // Where a device holds its rate steadily, the host's jitter of microseconds sets the spread.
  double sample_lengths = 1;
  Depth rounds = {};
};

constexpr auto kPlainTypes = std::to_array<Arithmetic>(
    {{NumberType::kFp32, fp32_kernels, unit::kFlops, "Peak fp32", 2},
     {NumberType::kFp64, fp64_kernels, unit::kFlops, "Peak fp64"},
     {.label = NumberType::kFp16, .kernels = fp16_kernels, .unit = unit::kFlops, .rounds{32, 64}},
     {NumberType::kInt32, int32_kernels, unit::kOps}});

// These rest on vendors' own instructions, which a compiler may not survive. The matrix units come
// last, since they draw the most power and might lower the clock. Their rounds are the shortest.
constexpr auto kSpecialTypes = std::to_array<Arithmetic>(
    {{NumberType::kInt8, dot_product_kernels, unit::kOps, "", 1, {32, 64}},
     {NumberType::kMatrixFp16, matrix_kernels, unit::kFlops, "", 0.5, {128, 128}}});

// These follow kernels/compute.cl.
constexpr std::uint64_t kOperationsPerRound = 2 * 1024;
constexpr Word kSumAtStart = 0 + 1 + 2 + 3 + 4 + 5 + 6 + 7;
constexpr Word kGainPerRound = 8 * 2;
// Keeps the values small.
constexpr Word kStartMask = 31;

constexpr std::uint64_t kWavesPerLeadIn = 16;
constexpr std::uint64_t kFewestWavesForLeadIn = 8;

// A kernel's first and last waves leave part of the device idle, so longer samples read truer.
// The `brief` one is taken if it proves as good.
struct SampleLength {
  Seconds full;
  Seconds brief;
};

SampleLength sample_length(const Bench& bench, const Arithmetic& type) {
  const Seconds full = type.sample_lengths * bench.by_profile<Seconds>(3ms, 16ms, 40ms);
  return {full, std::min(full, bench.by_profile<Seconds>(full, 4ms, full))};
}

// A driver may list an extension that its compiler lacks.
std::pair<ComputeKernel, cl::Kernel> first_that_builds(Session& session, const Kernels& all) {
  std::string refusal;
  for (const ComputeKernel& code : all) {
    try {
      if (const std::optional<cl::Kernel> kernel = build(session, code)) return {code, *kernel};
    } catch (const cl::BuildError&) {
      if (code.feature.empty()) throw;
      if (refusal.empty()) refusal = code.feature + ": " + current_fault().what();
    }
  }
  // A compiler that builds no type has failed.
  build(session, fp32_kernels(session.device()).front());
  throw refused("the compiler refuses " + refusal);
}

// One kernel's work. An amount is a number of waves times the rounds of each work-item.
class Load {
 public:
  Load(Workspace& workspace, cl_uint lanes, cl::Kernel kernel)
      : workspace_(workspace),
        session_(workspace.session()),
        lanes_(lanes),
        kernel_(std::move(kernel)),
        group_(session_.group_size(kernel_, session_.is_cpu() ? 16 : 256)),
        // Work comes in whole waves, so that no compute unit idles at the end.
        wave_(group_ * session_.compute_units()) {}

  std::uint64_t most_waves() const {
    return std::max<std::uint64_t>(1, words_in(largest_device_buffer(session_.limits())) / wave_);
  }
  std::uint64_t operations_per_amount() const { return wave_ * lanes_ * kOperationsPerRound; }

  // Work-items first get longer, and then more numerous.
  void resize(std::uint64_t amount, std::uint64_t most_rounds) {
    rounds_ = std::min(amount, most_rounds);
    waves_ = amount / rounds_;
    const Bytes size = waves_ * wave_ * sizeof(Word);
    if (!output_ || output_->size() < size) output_ = workspace_.kernel_output(size);
    set_arguments(kernel_, output_->buffer(), static_cast<Word>(rounds_), cl_int{1}, kStartMask,
                  static_cast<Word>(lanes_ * (kSumAtStart + kGainPerRound * rounds_)));
  }

  OutputCheck check() const { return {output_, 0, waves_ * wave_}; }
  Seconds time_alone() { return time(0); }
  // Amount a second.
  double pace() {
    const std::uint64_t lead_in = std::max<std::uint64_t>(1, waves_ / kWavesPerLeadIn);
    return rate(amount(), time(waves_ < kFewestWavesForLeadIn ? 0 : lead_in));
  }
  std::uint64_t amount() const { return waves_ * rounds_; }

 private:
  Seconds time(std::uint64_t lead_in) {
    return time_behind_lead_in(session_, lead_in, waves_, [&](std::uint64_t waves) {
      return launch(session_.queue(), kernel_, waves * wave_, group_);
    });
  }

  Workspace& workspace_;
  Session& session_;
  cl_uint lanes_;
  cl::Kernel kernel_;
  std::size_t group_;
  std::size_t wave_;
  std::uint64_t rounds_ = 1;
  std::uint64_t waves_ = 0;
  std::shared_ptr<DeviceMemory> output_;
};

// What a launch's start and end cost is the same at any length. So once twice the amount is hardly
// faster, no longer sample would gain more than that difference. Leaves the load at that amount.
bool settles_early(Load& load, std::uint64_t least, std::uint64_t most, std::uint64_t rounds) {
  constexpr double kSlight = 0.004;
  if (least > most || least / 2 / rounds < kFewestWavesForLeadIn) return false;
  load.resize(least / 2, rounds);
  double shorter = load.pace();
  for (std::uint64_t amount = least; amount <= most; amount *= 2) {
    load.resize(amount, rounds);
    const double longer = load.pace();
    if (std::abs(longer / std::exchange(shorter, longer) - 1) < kSlight) return true;
  }
  return false;
}

void tune(Load& load, Depth rounds, SampleLength length, bool on_cpu) {
  const std::uint64_t most = rounds.usual * load.most_waves();
  // A short trial tells the rate well enough to choose among powers of two.
  double pace = 0;
  tune_amount((on_cpu ? length.full : length.brief) / 4, most, [&](std::uint64_t amount) {
    load.resize(amount, Depth().usual);
    const Seconds taken = load.time_alone();
    pace = std::max(pace, rate(load.amount(), taken));
    return taken;
  });
  // The nearest power of two, so that every run does the same work and has the same last wave.
  const auto amount_in = [&](Seconds span) {
    const double amount = std::clamp(1.4 * pace * span.count(), 1.0, static_cast<double>(most));
    return std::bit_floor(static_cast<std::uint64_t>(amount));
  };
  const std::uint64_t full = amount_in(length.full);
  if (on_cpu || !settles_early(load, amount_in(length.brief), full / 2, rounds.deep))
    load.resize(full, rounds.usual);
}

Samples operation_rates(Workspace& workspace, const Arithmetic& type, SampleLength length) {
  Session& session = workspace.session();
  const auto [code, kernel] = first_that_builds(session, type.kernels(session.device()));
  Load load(workspace, code.lanes, kernel);
  tune(load, type.rounds, length, session.is_cpu());
  OutputCheck check = load.check();
  Variant details;
  if (code.source != kernels::compute_cl) details = {Label(kThrough, code.feature)};
  const auto operations = static_cast<double>(load.operations_per_amount());
  co_yield kWarmedUp;
  for (;;) co_yield Reading(operations * check.around([&] { return load.pace(); }), details);
}

Figure figure_of(const Arithmetic& type) {
  Figure figure{metric::kPeak, {type.label}, type.headline};
  figure.metric.unit = type.unit;
  return figure;
}

}  // namespace

void run_compute(Bench& bench, Workspace& workspace) {
  const auto measure = [&](const Arithmetic& type) {
    bench.measure(figure_of(type), operation_rates(workspace, type, sample_length(bench, type)));
  };
  std::ranges::for_each(kPlainTypes, measure);
  bench.leave_only_extras(collect(kSpecialTypes, figure_of));
  std::ranges::for_each(kSpecialTypes, measure);
}

}  // namespace clbench
