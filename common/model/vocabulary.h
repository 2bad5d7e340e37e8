// Every label and metric, declared once for the benchmarks that measure them and the rules that
// read them. The names are a public interface.
#pragma once

#include "common/model/labels.h"
#include "common/text/units.h"

namespace clbench {

// clang-format off
enum class Direction { kToDevice, kToHost, kWithinDevice, kBothWays };
template <> inline constexpr LabelKey kLabel<Direction>{"direction", "h2d d2h d2d bidirectional"};
enum class Memory { kPageable, kPinned, kStaged, kSharedVirtual };
template <> inline constexpr LabelKey kLabel<Memory>{"memory", "pageable pinned staged svm"};
enum class Devices { kAlone, kAll };
template <> inline constexpr LabelKey kLabel<Devices>{"devices", "alone all"};
enum class Blocking { kYes, kNo };
template <> inline constexpr LabelKey kLabel<Blocking>{"blocking", "true false"};
enum class Flush { kYes, kNo };
template <> inline constexpr LabelKey kLabel<Flush>{"flush", "true false"};
enum class Queues { kOne, kTwo, kOutOfOrder };
template <> inline constexpr LabelKey kLabel<Queues>{"queues", "one two out_of_order"};
enum class Form { kSerial, kChunked };
template <> inline constexpr LabelKey kLabel<Form>{"form", "serial chunked"};
enum class Allocation { kDevice, kAllocHost, kUseHost };
template <> inline constexpr LabelKey kLabel<Allocation>{"allocation", "device alloc_host use_host"};
enum class Access { kRead, kWrite, kInvalidate, kCopy };
template <> inline constexpr LabelKey kLabel<Access>{"access", "read write invalidate copy"};
enum class Use { kFirst, kWarm };
template <> inline constexpr LabelKey kLabel<Use>{"use", "first warm"};
enum class KernelWrote { kYes, kNo };
template <> inline constexpr LabelKey kLabel<KernelWrote>{"kernel_wrote", "true false"};
enum class Command { kKernel, kWrite, kMap, kUnmap };
template <> inline constexpr LabelKey kLabel<Command>{"command", "kernel write map unmap"};
enum class Wait { kBlocking, kNonblocking };
template <> inline constexpr LabelKey kLabel<Wait>{"wait", "blocking nonblocking"};
enum class Space { kGlobal, kLocal, kHost };
template <> inline constexpr LabelKey kLabel<Space>{"space", "global local host"};
enum class NumberType { kFp16, kFp32, kFp64, kInt32, kInt8, kMatrixFp16 };
template <> inline constexpr LabelKey kLabel<NumberType>{"type", "fp16 fp32 fp64 int32 int8 matrix_fp16"};
enum class ImageAccess { kRead, kWrite, kUpload };
template <> inline constexpr LabelKey kLabel<ImageAccess>{"access", "read write upload"};
enum class ImageFormat { kR8, kRgba8, kRgba16f, kR32f, kRgba32f };
template <> inline constexpr LabelKey kLabel<ImageFormat>{"format", "r8 rgba8 rgba16f r32f rgba32f"};
enum class PeerPath { kMigrate, kCopy, kAmdCopy };
template <> inline constexpr LabelKey kLabel<PeerPath>{"path", "migrate copy amd_p2p"};
enum class FrameMethod { kPageable, kPinned, kMapped, kDoubleBuffered };
template <> inline constexpr LabelKey kLabel<FrameMethod>{"method", "pageable pinned mapped double_buffered"};
// clang-format on
inline constexpr LabelKey kLocalSize{"local_size"};
inline constexpr LabelKey kOffset{"offset"};
inline constexpr LabelKey kPercentile{"percentile"};
// The id of the other device.
inline constexpr LabelKey kTo{"to"};

// The keys of a measurement's `details`.
inline constexpr LabelKey kChunkSize{"chunk_size"};
inline constexpr LabelKey kThreads{"threads"};
inline constexpr LabelKey kStores{"stores"};
inline constexpr LabelKey kChunks{"chunks"};

// One of a context's `throttle_reasons`.
inline constexpr const char* kPowerCapReason = "power cap";

enum class MetricKind {
  kPlain,
  // It cannot leave [0, 1], so neither may its interval.
  kShare,
  // A time that every program pays on every launch, so that a small loss matters.
  kToll,
  // A kernel's rate that on healthy cards dips by a few percent now and then.
  kDipping,
};

struct Metric {
  const char* name;
  const char* unit;
  v1::Better better;
  const char* summary;
  MetricKind kind = MetricKind::kPlain;
};

namespace metric {

using namespace unit;
using enum MetricKind;
inline constexpr v1::Better kHigher = v1::BETTER_HIGHER;
inline constexpr v1::Better kLower = v1::BETTER_LOWER;
inline constexpr v1::Better kEvidence = v1::BETTER_UNSPECIFIED;

// clang-format off
inline constexpr Metric kBandwidth{"bandwidth", kBytesPerSecond, kHigher,
    "bytes copied a second, each counted once"};
inline constexpr Metric kLatency{"latency", kSeconds, kLower,
    "a 64-byte transfer, from enqueue to completion"};
inline constexpr Metric kHalfPeakSize{"half_peak_size", kBytes, kEvidence,
    "the size at which a transfer reaches half of its peak bandwidth"};
inline constexpr Metric kDuplexBandwidth{"duplex_bandwidth", kBytesPerSecond, kEvidence,
    "one direction's part of the bidirectional bandwidth"};
inline constexpr Metric kHostCopyBandwidth{"host_copy_bandwidth", kBytesPerSecond, kHigher,
    "a threaded copy from pageable to pinned memory, which limits a staged transfer"};
inline constexpr Metric kSharedBandwidth{"shared_bandwidth", kBytesPerSecond, kHigher,
    "with --together: pinned bandwidth alone, and while all of the host's devices copy"};

inline constexpr Metric kCallTime{"call_time", kSeconds, kLower,
    "time inside a transfer's call, and its flush if non-blocking"};
inline constexpr Metric kCompletionTime{"completion_time", kSeconds, kLower,
    "time from a transfer's call to its completion"};
inline constexpr Metric kEnqueueShare{"enqueue_share", kRatio, kLower,
    "the part of a non-blocking transfer that the host spends inside the call and its flush", kShare};
inline constexpr Metric kHostOverlap{"host_overlap", kRatio, kHigher,
    "how much of a transfer hides behind host work: 0 is none, 1 is all", kShare};
inline constexpr Metric kComputeOverlap{"compute_overlap", kRatio, kHigher,
    "how much of a transfer hides behind a kernel: 0 is none, 1 is all", kShare};
inline constexpr Metric kPipelineTime{"pipeline_time", kSeconds, kLower,
    "upload, kernel and download of one buffer"};
inline constexpr Metric kPipelineGain{"pipeline_gain", kRatio, kHigher,
    "the serial time over that of the best chunked pipeline"};

inline constexpr Metric kMapTime{"map_time", kSeconds, kLower,
    "a blocking map of the whole buffer"};
inline constexpr Metric kUnmapTime{"unmap_time", kSeconds, kLower,
    "the unmap, to its completion"};
inline constexpr Metric kAccessTime{"access_time", kSeconds, kLower,
    "one thread reading or writing all of the mapping"};
inline constexpr Metric kNextKernelTime{"next_kernel_time", kSeconds, kLower,
    "a kernel that reads the buffer after the unmap"};
inline constexpr Metric kKernelTime{"kernel_time", kSeconds, kLower,
    "for reference: that kernel with no map before it"};
inline constexpr Metric kCopyTime{"copy_time", kSeconds, kLower,
    "for reference: a plain pinned transfer of the same size"};

inline constexpr Metric kRoundTrip{"round_trip", kSeconds, kLower,
    "an empty kernel, from enqueue to completion", kToll};
inline constexpr Metric kEnqueueTime{"enqueue_time", kSeconds, kLower,
    "time inside clEnqueueNDRangeKernel"};
inline constexpr Metric kDispatchTime{"dispatch_time", kSeconds, kLower,
    "from queued to started, by the event timer"};
inline constexpr Metric kLaunchRate{"launch_rate", kPerSecond, kHigher,
    "empty kernels a second, back to back"};
inline constexpr Metric kWorkItemRate{"work_item_rate", kPerSecond, kHigher,
    "work-items of an empty kernel a second"};
inline constexpr Metric kOffsetCopy{"offset_copy_bandwidth", kBytesPerSecond, kHigher,
    "a copy of one float a work-item, in bytes read plus written", kDipping};
inline constexpr Metric kOffsetCopyCeiling{"offset_copy_ceiling", kBytesPerSecond, kEvidence,
    "the most that the work-item rate lets that copy reach"};

inline constexpr Metric kHostTime{"host_time", kSeconds, kLower,
    "the host's time in a launch: to completion if it blocks, else only the call"};
inline constexpr Metric kDeviceTime{"device_time", kSeconds, kLower,
    "the same launch from start to end, by the event timer"};
inline constexpr Metric kLaunchOverhead{"launch_overhead", kSeconds, kLower,
    "a blocking launch's host time less its device time"};
inline constexpr Metric kTimerAgreement{"timer_agreement", kRatio, kEvidence,
    "a command's event time over its host time; near 1 if the event timer is sound"};
inline constexpr Metric kEarlyFinishShare{"early_finish_share", kRatio, kEvidence,
    "how often clFinish, after a clFlush, returns while a kernel is still running", kShare};

inline constexpr Metric kMemoryBandwidth{kBandwidth.name, kBytesPerSecond, kHigher,
    "bytes that a kernel reads plus writes a second"};
inline constexpr Metric kMemoryLatency{kLatency.name, kSeconds, kLower,
    "one load that depends on the last, in a working set of this size"};
inline constexpr Metric kPeak{"peak", kFlops, kHigher,
    "operations a second, a multiply-add counting as two; OP/s for integers"};

inline constexpr Metric kImageBandwidth{kBandwidth.name, kBytesPerSecond, kHigher,
    "bytes of an image that are read, written or uploaded a second"};
inline constexpr Metric kPeerBandwidth{kBandwidth.name, kBytesPerSecond, kHigher,
    "bytes moved to the other device a second"};
inline constexpr Metric kPeerLatency{kLatency.name, kSeconds, kLower,
    "a 64-byte move to the other device, from enqueue to completion"};
inline constexpr Metric kFrameTime{"frame_time", kSeconds, kLower,
    "from the moment a frame is due until its result is back on the host"};
inline constexpr Metric kMissedShare{"missed_share", kRatio, kLower,
    "the part of the frames whose result came too late", kShare};

inline constexpr Metric kCoverage{"coverage", kRatio, kEvidence,
    "the part of the device's free memory that was tested", kShare};
inline constexpr Metric kErrors{"errors", kCount, kEvidence,
    "words that came back wrong"};
inline constexpr Metric kTestBandwidth{kBandwidth.name, kBytesPerSecond, kHigher,
    "bytes that the test reads plus writes a second"};
inline constexpr Metric kSustained{"sustained", kFlops, kHigher,
    "operations a second under a lasting load"};
inline constexpr Metric kRetained{"retained", kRatio, kHigher,
    "the rate in the last tenth of the time over that in the first"};
inline constexpr Metric kPower{"power", kWatts, kEvidence,
    "what the card draws under that load"};
// clang-format on

}  // namespace metric

// What the offset copy reads plus writes for each work-item.
inline constexpr double kBytesPerCopiedItem = 2 * sizeof(float);

// Whether a kTimerAgreement is believable. The worker withholds device times where it is not, and a
// finding says so. An event lies inside the host's span, so it can be shorter by the driver's own
// work, and longer only by clock error.
constexpr bool timer_agrees(double event_over_host) {
  return event_over_host >= 0.2 && event_over_host <= 1.1;
}

}  // namespace clbench
