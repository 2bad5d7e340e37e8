// Does a non-blocking transfer return, and does other work hide it?
#include <fmt/format.h>

#include <cmath>

#include "common/model/results.h"
#include "common/model/vocabulary.h"
#include "common/text/units.h"
#include "server/findings/rules.h"

namespace clbench::findings {
namespace {

// Asynchronous calls take up to 0.15 of their transfer; one that copies part of the data takes
// 0.58.
constexpr double kBlockingShare = 0.3;
// In a shorter transfer the call's fixed cost alone is a large share.
constexpr double kShortestTransferSeconds = 500e-6;
constexpr double kSmallestTransferBytes = 4 * kMiB;
// Between these two an overlap is partial, and neither a fault nor a remedy.
constexpr double kNoOverlap = 0.25;
constexpr double kGoodOverlap = 0.5;
constexpr double kWorthMentioning = 1.1;
// A share is the median of ratios, and its times are medians of their own. On a noisy host they
// tell another story, and are quoted only if they give the share to within this.
constexpr double kSameShare = 0.02;
constexpr double kSameOverlap = 0.05;

constexpr std::string_view kSharedCores =
    "This is normal for a CPU device, which shares its cores with the host.";

Row completion_of(const Subject& subject, Row share) {
  return subject.row(metric::kCompletionTime, labels_with(share, {Blocking::kNo}));
}

bool blocks(const Subject& subject, Row share) {
  const Row completion = completion_of(subject, share);
  return low(share) >= kBlockingShare && size_of(share) >= kSmallestTransferBytes &&
         (!completion || completion->value() >= kShortestTransferSeconds);
}

void advise_on_blocking(const Subject& subject, Row worst, Draft& draft) {
  const auto returns = [](Row row) { return high(row) < kBlockingShare; };
  const Row pinned = subject.row(metric::kEnqueueShare, labels_with(worst, {Memory::kPinned}));
  const Row smaller =
      greatest(those(subject.rows(metric::kEnqueueShare, labels_with(worst, {any(kSize)})),
                     [&](Row row) { return returns(row) && size_of(row) < size_of(worst); }),
               size_of);
  if (pinned && returns(pinned)) {
    const Row before = completion_of(subject, worst);
    const Row after = completion_of(subject, pinned);
    const bool faster = before && after && gain_of(before, after, kWorthMentioning) == Gain::kReal;
    draft.advise(fmt::format(
        "Use pinned memory (a mapped CL_MEM_ALLOC_HOST_PTR buffer): the same {} holds the host "
        "for {}{}.",
        transfer_word(worst), format_percent(pinned->value()),
        faster ? ", and runs " + gain_text(before, after) : ""));
    draft.cite({pinned, after});
  } else if (!pinned) {
    draft.advise("Pinned memory is the usual remedy; this run did not measure it.");
  } else if (low(pinned) < kBlockingShare && !is_firm(pinned)) {
    draft.advise(too_loose("pinned memory helps")).cite({pinned});
  } else {
    draft.advise(fmt::format(
        "Pinned memory is no remedy here ({}). Try making the call from a thread of its own; this "
        "run did not measure that.",
        format_percent(pinned->value())));
    draft.cite({pinned});
  }
  if (smaller) {
    draft.advise(fmt::format("A single {} {} holds the host for {}.", size_text(smaller),
                             transfer_word(smaller), format_percent(smaller->value())));
    draft.cite({smaller});
  }
}

bool is_serial(Row row) { return high(row) < kNoOverlap; }

// The best variant that hides a transfer in the same direction, and by preference surely does.
Row remedy_for(Row serial, const Rows& variants) {
  return greatest(those(labelled(variants, {same(serial, kLabel<Direction>)}),
                        [](Row row) { return row->value() >= kGoodOverlap; }),
                  [](Row row) { return std::pair(low(row) >= kNoOverlap, row->value()); });
}

// The serial variant to lead with: one without a remedy, and pinned, before the others.
Row worst_of(const Rows& serial, const Rows& variants) {
  return greatest(serial, [&](Row row) {
    return std::tuple(!remedy_for(row, variants), !is(row, Flush::kNo), is(row, Memory::kPinned),
                      size_of(row));
  });
}

std::string hidden_text(Row row) { return format_percent(std::clamp(row->value(), 0.0, 1.0)); }

void describe_serial(Row row, std::string_view work, Draft& draft) {
  draft.say(fmt::format("{} {} with {} memory overlaps {} by {}.", a_size(row), transfer_word(row),
                        label_of(row, kLabel<Memory>), work, hidden_text(row)));
  const v1::Timeline& timeline = row->timeline();
  if (timeline.parts_size() != 2) return;
  const double first = timeline.parts(0).alone_seconds();
  const double second = timeline.parts(1).alone_seconds();
  const double together = timeline.together_seconds();
  const double implied = std::max(0.0, (first + second - together) / std::min(first, second));
  if (std::abs(implied - std::max(0.0, row->value())) > kSameOverlap) return;
  draft.say(fmt::format("Alone they take {} and {}; together, {}.",
                        format_value(first, unit::kSeconds), format_value(second, unit::kSeconds),
                        format_value(together, unit::kSeconds)));
}

// `how` says what sets the remedy apart.
void advise_remedy(Row remedy, std::string_view how, Draft& draft) {
  draft.note();
  if (low(remedy) < kNoOverlap) {
    draft.advise(too_loose("another variant hides it"));
    return;
  }
  draft.advise(fmt::format("Use {} memory{}: {} {} then overlaps by {}.",
                           label_of(remedy, kLabel<Memory>), how, a_size(remedy),
                           transfer_word(remedy), hidden_text(remedy)));
}

std::string no_remedy_text(Row serial) {
  return fmt::format("No variant in this run hid even half of a {}.", transfer_word(serial));
}

// The total cannot tell a call that blocks from a copy put off until the wait. The call's share
// can.
void explain_serial_host(const Subject& subject, Row worst, Draft& draft) {
  // The calls are timed at other sizes than the overlaps, so take the nearest.
  const Row share = greatest(
      subject.rows(metric::kEnqueueShare, labels_with(worst, {any(kLabel<Flush>), any(kSize)})),
      [&](Row row) { return -std::abs(std::log((1 + size_of(row)) / (1 + size_of(worst)))); });
  if (!share) return;
  draft.cite({share});
  const std::string part =
      fmt::format("{} of {}", format_percent(share->value()),
                  size_of(share) == size_of(worst) ? "the transfer"
                                                   : a_size(share) + " " + transfer_word(share));
  if (blocks(subject, share)) {
    draft.note().say(fmt::format("The call itself blocks, for {}.", part));
  } else if (high(share) < kBlockingShare && !subject.is_cpu()) {
    draft.say(fmt::format("The call returns after {}, so the copy is put off until the host waits.",
                          part));
  }
}

// Pageable memory and an unflushed queue are allowed to be serial.
bool is_best_practice(Row row) { return is(row, Memory::kPinned) && !is(row, Flush::kNo); }

}  // namespace

Verdict nonblocking_blocks(const Subject& subject) {
  const Rows blocking =
      those(subject.rows(metric::kEnqueueShare), [&](Row row) { return blocks(subject, row); });
  // Writes before reads, so that noise does not change the example from run to run.
  const Row worst = greatest(blocking, [](Row row) {
    return std::tuple(size_of(row), is(row, Memory::kPageable), is(row, Direction::kToDevice));
  });
  if (!worst) return std::nullopt;
  const Row call = subject.row(metric::kCallTime, labels_with(worst, {Blocking::kNo}));
  const Row completion = completion_of(subject, worst);
  const bool times_agree =
      call && completion && call->value() <= completion->value() &&
      std::abs(call->value() / completion->value() - worst->value()) <= kSameShare;
  Draft draft("nonblocking-blocks", common_labels(blocking));
  draft.say(fmt::format(
      "A non-blocking {} {} with {} memory holds the host for {} of the transfer{}.",
      size_text(worst), transfer_word(worst), label_of(worst, kLabel<Memory>),
      format_percent(worst->value()),
      times_agree ? fmt::format(" ({} of {})", value_text(call), value_text(completion)) : ""));
  draft.cite({worst, call, completion});
  advise_on_blocking(subject, worst, draft);
  if (subject.is_cpu()) draft.note(kSharedCores);
  return draft.cite(blocking).done();
}

Verdict no_host_overlap(const Subject& subject) {
  const Rows variants = subject.rows(metric::kHostOverlap);
  const Rows serial = those(variants, is_serial);
  const Row worst = worst_of(serial, variants);
  if (!worst) return std::nullopt;
  const Row remedy = remedy_for(worst, variants);
  Draft draft("no-host-overlap", common_labels(serial));
  describe_serial(worst, is(worst, Flush::kNo) ? "host work, unflushed," : "host work", draft);
  draft.cite({worst, remedy});
  if (subject.is_cpu()) draft.note(kSharedCores);
  explain_serial_host(subject, worst, draft);
  if (remedy) {
    advise_remedy(remedy, is(remedy, Flush::kYes) ? " and call clFlush after the enqueue" : "",
                  draft);
  } else {
    draft.advise(no_remedy_text(worst));
    draft.advise(subject.is_cpu() ? "Leave the device a free core, or map buffers and copy nothing."
                                  : "Try waiting for it on a thread of its own, which this run did "
                                    "not measure.");
  }
  if (!is_best_practice(worst)) draft.note();
  if (is_disturbed(subject.result)) draft.note(kDisturbed);
  return draft.cite(serial).done();
}

Verdict no_compute_overlap(const Subject& subject) {
  // One in-order queue is serial by definition, and an out-of-order queue is free to be.
  const Rows variants =
      those(subject.rows(metric::kComputeOverlap), [](Row row) { return !is(row, Queues::kOne); });
  const Rows serial = those(labelled(variants, {Queues::kTwo}), is_serial);
  const Row worst = worst_of(serial, variants);
  if (!worst) return std::nullopt;
  const Row remedy = remedy_for(worst, variants);
  Draft draft("no-compute-overlap", common_labels(serial));
  describe_serial(worst, "a kernel on a second queue", draft);
  draft.cite({worst, remedy});
  if (subject.is_cpu()) {
    draft.note("This is normal for a CPU device, whose cores do both the copy and the kernel.");
  } else if (subject.shares_memory()) {
    draft.note("This is normal for a device that shares the host's memory.");
  }
  if (remedy) {
    advise_remedy(
        remedy, is(remedy, Queues::kTwo) ? " and two queues" : " and an out-of-order queue", draft);
  } else {
    draft.advise(no_remedy_text(worst)).advise("Keep data on the device between kernels.");
    if (const Row gain = highest(those(subject.rows(metric::kPipelineGain), is_firm))) {
      draft.advise(fmt::format("A chunked pipeline ran at {} the speed of the serial form.",
                               factor_text(gain->value())));
      draft.cite({gain});
    }
  }
  if (!is_best_practice(worst)) draft.note();
  if (is_disturbed(subject.result)) draft.note(kDisturbed);
  return draft.cite(serial).done();
}

}  // namespace clbench::findings
