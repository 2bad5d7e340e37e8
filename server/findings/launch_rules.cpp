// What does it cost to start work-items and kernels?
#include <fmt/format.h>

#include "common/model/vocabulary.h"
#include "common/text/units.h"
#include "server/findings/rules.h"

namespace clbench::findings {
namespace {

// The share of the work-item ceiling that a copy held back by it reaches: its median, and the least
// that the two intervals allow.
constexpr double kAtCeiling = 0.85;
constexpr double kSurelyNearCeiling = 0.7;
// A copy further above its ceiling than this shows that the ceiling was measured badly.
constexpr double kPastCeiling = 1.3;
constexpr double kCure = 1.5;
// The group that people try first, being a warp. It leads the message if it is bound.
constexpr double kUsualGroup = 32;
// How much of a blocking launch the kernel must take for the two times to look alike.
constexpr double kMostlyWaiting = 0.5;
// Times from separate launches describe one launch only if they add up to within this factor.
constexpr double kAddsUp = 1.1;

double group_of(Row row) { return number_of(row, kLocalSize); }

Row rate_for(const Subject& subject, Row copy) {
  return subject.row(metric::kWorkItemRate, {same(copy, kLocalSize)});
}

// For each group size, the copy at the median offset. One lucky or misaligned offset decides
// nothing.
Rows typical_copies(const Subject& subject) {
  Rows typical;
  for (const Row rate : subject.rows(metric::kWorkItemRate)) {
    Rows copies = subject.rows(metric::kOffsetCopy, labels_with(rate));
    std::ranges::sort(copies, {}, [](Row row) { return row->value(); });
    if (!copies.empty()) typical.push_back(copies[copies.size() / 2]);
  }
  return typical;
}

bool is_bound(const Subject& subject, Row copy) {
  const Row rate = rate_for(subject, copy);
  if (!rate) return false;
  const double share = copy->value() / (kBytesPerCopiedItem * rate->value());
  return share >= kAtCeiling && share <= kPastCeiling &&
         low(copy) >= kSurelyNearCeiling * kBytesPerCopiedItem * high(rate);
}

void advise_on_groups(Row worst, Row larger, Draft& draft) {
  if (larger) {
    const Gain gain = gain_of(larger, worst, kCure);
    if (gain == Gain::kUnknown) {
      draft.note().advise(too_loose("larger groups help"));
      return;
    }
    if (gain == Gain::kReal) {
      draft.note().advise(fmt::format("Use groups of {}: the same copy reaches {}, {}.",
                                      group_of(larger), value_text(larger),
                                      gain_text(larger, worst)));
      return;
    }
  }
  draft.advise(larger ? fmt::format("Larger groups are no cure: {} in groups of {}.",
                                    value_text(larger), group_of(larger))
                      : "This run measured no larger group.");
  draft.advise(
      "Give each work-item more to do (float4, or a loop), which this run did not measure.");
}

// The device's times come from other launches than the host's, so on a busy host they can be
// longer.
void describe_launch(Row host, Row device, Row overhead, Draft& draft) {
  if (!device || device->value() > host->value()) {
    draft.say(
        fmt::format("A blocking launch takes {} on the host, most of it waiting for the kernel.",
                    value_text(host)));
  } else {
    draft.say(fmt::format("A blocking launch takes {} on the host, which includes the kernel's {}.",
                          value_text(host), value_text(device)));
  }
  if (!device) return;
  if (overhead) {
    const double whole = (device->value() + overhead->value()) / host->value();
    if (is_firm(overhead) && whole <= kAddsUp && whole >= 1 / kAddsUp)
      draft.say(fmt::format("With profiling on, the overhead is {}.", value_text(overhead)));
  } else if (device->value() < host->value() && host->converged() && device->converged()) {
    draft.say(fmt::format("The overhead is {}.",
                          format_value(host->value() - device->value(), unit::kSeconds)));
  }
}

}  // namespace

Verdict dispatch_bound(const Subject& subject) {
  const Rows copies = typical_copies(subject);
  const Rows bound = those(copies, [&](Row copy) { return is_bound(subject, copy); });
  const Row worst = greatest(
      bound, [](Row copy) { return std::pair(group_of(copy) == kUsualGroup, -group_of(copy)); });
  if (!worst) return std::nullopt;
  const Row rate = rate_for(subject, worst);
  const Variant group = {same(worst, kLocalSize)};
  Draft draft("dispatch-bound", group);
  const double ceiling = kBytesPerCopiedItem * rate->value();
  // The two are measured apart, so the copy can come out above what should be its cap.
  draft.say(fmt::format(
      "In groups of {} the device starts work-items at {}, which {} {} (read plus written). The "
      "copy reaches {}.",
      group_of(worst), value_text(rate),
      worst->value() <= ceiling ? "caps a copy of one float an item at"
                                : "holds a copy of one float an item to roughly",
      format_value(ceiling, unit::kBytesPerSecond), value_text(worst)));
  draft.cite({rate, worst, subject.row(metric::kOffsetCopyCeiling, group)});
  const Row larger =
      highest(those(copies, [&](Row row) { return group_of(row) > group_of(worst); }));
  advise_on_groups(worst, larger, draft);
  if (larger) draft.cite({larger, rate_for(subject, larger)});
  if (subject.is_cpu()) draft.note("This is normal for a CPU device.");
  // Where some group is clearly held back by memory instead, dispatch costs little.
  const bool escapes = std::ranges::any_of(copies, [&](Row copy) {
    const Row its_rate = rate_for(subject, copy);
    return its_rate && high(copy) < kAtCeiling * kBytesPerCopiedItem * low(its_rate);
  });
  if (escapes || (!larger && subject.result.narrowed())) draft.note();
  return draft.done();
}

Verdict host_time_includes_wait(const Subject& subject) {
  const Row host = subject.row(metric::kHostTime, {Wait::kBlocking});
  const Row enqueue = subject.row(metric::kHostTime, {Wait::kNonblocking});
  const Row device = subject.row(metric::kDeviceTime, {Wait::kBlocking}, v1::CLOCK_DEVICE);
  const Row overhead = subject.row(metric::kLaunchOverhead, {}, v1::CLOCK_DEVICE);
  if (!host || (device && device->value() < kMostlyWaiting * host->value())) return std::nullopt;
  const bool enqueue_is_short = enqueue && high(enqueue) <= kMostlyWaiting * low(host);
  const bool kernel_is_long = device && device->value() <= kAddsUp * host->value() &&
                              low(device) >= kMostlyWaiting * high(host);
  if (!kernel_is_long && !enqueue_is_short) return std::nullopt;
  Draft draft("host-time-includes-wait", {Wait::kBlocking});
  describe_launch(host, kernel_is_long ? device : nullptr, overhead, draft);
  draft.cite(kernel_is_long ? Rows{host, device, overhead} : Rows{host});
  draft.advise("Do not add host time to device time.");
  if (enqueue_is_short) {
    draft.advise(
        fmt::format("Launch without waiting, and the host is free after {}.", value_text(enqueue)));
  }
  return draft.note().cite({enqueue}).done();
}

}  // namespace clbench::findings
