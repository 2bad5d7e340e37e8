#include "common/model/catalogue.h"

#include "common/model/frame_rate.h"
#include "common/text/text.h"

namespace clbench {

const std::vector<Benchmark>& catalogue() {
  using namespace metric;
  static const LabelUse kUpAndDown = {Direction::kToDevice, Direction::kToHost};
  static const std::vector<Benchmark> kAll = {
      {.name = "transfer",
       .summary = "How fast data moves to, from and within the device",
       .method_version = 2,
       .metrics = {kBandwidth, kLatency, kHalfPeakSize, kDuplexBandwidth, kHostCopyBandwidth,
                   kSharedBandwidth},
       .labels = {kLabel<Direction>, kLabel<Memory>, kSize, kLabel<Devices>},
       .together = "copy"},
      {.name = "overlap",
       .summary = "Whether a non-blocking transfer leaves the host and the device free",
       .method_version = 1,
       .metrics = {kCallTime, kCompletionTime, kEnqueueShare, kHostOverlap, kComputeOverlap,
                   kPipelineTime, kPipelineGain},
       .labels = {kUpAndDown,
                  {Memory::kPageable, Memory::kPinned},
                  kSize,
                  kLabel<Blocking>,
                  kLabel<Flush>,
                  kLabel<Queues>,
                  kLabel<Form>}},
      {.name = "map",
       .summary = "What mapping and unmapping a buffer cost, and where the copy hides",
       .method_version = 2,
       .metrics = {kMapTime, kUnmapTime, kAccessTime, kNextKernelTime, kKernelTime, kCopyTime,
                   kTimerAgreement},
       .labels = {kLabel<Allocation>,
                  {Access::kRead, Access::kWrite, Access::kInvalidate},
                  kLabel<Use>,
                  kLabel<KernelWrote>,
                  kSize,
                  kUpAndDown,
                  {Command::kKernel, Command::kMap, Command::kUnmap}}},
      {.name = "launch",
       .summary = "What starting a kernel costs, and how fast work-items start",
       .method_version = 1,
       .metrics = {kRoundTrip, kEnqueueTime, kDispatchTime, kLaunchRate, kWorkItemRate, kOffsetCopy,
                   kOffsetCopyCeiling, kTimerAgreement},
       .labels = {kLocalSize, kOffset, {Command::kKernel}}},
      {.name = "timing",
       .summary =
           "Host time against device time, and whether the event timer and clFinish are sound",
       .method_version = 1,
       .metrics = {kHostTime, kDeviceTime, kLaunchOverhead, kTimerAgreement, kEarlyFinishShare},
       .labels = {kLabel<Wait>, {Command::kKernel, Command::kWrite}}},
      {.name = "memory",
       .summary = "Bandwidth and latency of global and local memory, and kernels on host buffers",
       .method_version = 2,
       .metrics = {kMemoryBandwidth, kMemoryLatency},
       .labels = {kLabel<Space>,
                  {Access::kRead, Access::kWrite, Access::kCopy},
                  kSize,
                  {Allocation::kAllocHost, Allocation::kUseHost}}},
      {.name = "compute",
       .summary = "Peak arithmetic in fp32, fp64, fp16, int32 and int8, and on matrix units",
       .method_version = 1,
       .metrics = {kPeak},
       .labels = {kLabel<NumberType>}},
      {.name = "image",
       .summary = "How fast images are read, written and uploaded, in the common formats",
       .method_version = 1,
       .metrics = {kImageBandwidth},
       .labels = {kLabel<ImageAccess>, kLabel<ImageFormat>, kSize},
       .only_when_named = true},
      {.name = "peer",
       .summary = "How fast data moves to each other device of the same platform",
       .method_version = 1,
       .metrics = {kPeerBandwidth, kPeerLatency, kCopyTime},
       .labels = {kTo, kLabel<PeerPath>, kSize, kUpAndDown},
       .scope = v1::SCOPE_PAIR,
       .only_when_named = true},
      {.name = "frame",
       .summary = "How long a frame takes to go up, through a kernel and back, at a steady rate",
       .method_version = 1,
       .metrics = {kFrameTime, kMissedShare},
       .labels = {kLabel<FrameMethod>, kPercentile, kSize, kRate},
       .only_when_named = true},
      {.name = "memtest",
       .summary = "Whether all of the device's free memory holds what is written to it",
       .method_version = 1,
       .metrics = {kCoverage, kErrors, kTestBandwidth},
       .only_when_named = true,
       .tests_health = true},
      {.name = "burn",
       .summary = "Whether the device stays right, fast and cool under its heaviest load",
       .method_version = 1,
       .metrics = {kSustained, kRetained, kErrors, kPower},
       .only_when_named = true,
       .together = "burn",
       .tests_health = true}};
  return kAll;
}

LabelUse::LabelUse(const LabelKey& key) {
  info.set_name(key.name);
  for (const std::string& word : split(key.words, ' ')) {
    if (!word.empty()) info.add_values(word);
  }
}

LabelUse::LabelUse(std::initializer_list<Label> labels) {
  info.set_name(labels.begin()->name);
  for (const Label& each : labels) info.add_values(each.value);
}

v1::BenchmarkInfo describe(const Benchmark& benchmark) {
  v1::BenchmarkInfo info;
  info.set_name(benchmark.name);
  info.set_summary(benchmark.summary);
  info.set_method_version(benchmark.method_version);
  for (const Metric& metric : benchmark.metrics) {
    v1::MetricInfo& entry = *info.add_metrics();
    entry.set_name(metric.name);
    entry.set_unit(metric.unit);
    entry.set_better(metric.better);
    entry.set_summary(metric.summary);
  }
  for (const LabelUse& use : benchmark.labels) *info.add_labels() = use.info;
  info.set_scope(benchmark.scope);
  info.set_only_when_named(benchmark.only_when_named);
  info.set_together(benchmark.together);
  info.set_tests_health(benchmark.tests_health);
  return info;
}

MetricKind kind_of_metric(std::string_view name) {
  for (const Benchmark& benchmark : catalogue()) {
    for (const Metric& metric : benchmark.metrics) {
      if (metric.name == name) return metric.kind;
    }
  }
  return MetricKind::kPlain;
}

}  // namespace clbench
