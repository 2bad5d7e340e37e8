#include "server/harness/event_timer.h"

#include "common/model/event_trust.h"
#include "common/model/vocabulary.h"
#include "common/text/units.h"
#include "server/harness/spin.h"

namespace clbench {
namespace {

using namespace std::chrono_literals;

Seconds signed_event_time(const cl::Event& event, cl_profiling_info from, cl_profiling_info to) {
  cl_ulong begin = 0;
  cl_ulong end = 0;
  event.getProfilingInfo(from, &begin);
  event.getProfilingInfo(to, &end);
  return std::chrono::nanoseconds(static_cast<std::int64_t>(end - begin));
}

// A host that is descheduled during a wait would make a sound timer look short.
TimedCommand least_disturbed(const Generator<TimedCommand>& commands, int tries) {
  TimedCommand best = commands.next();
  while (--tries > 0) {
    if (TimedCommand next = commands.next(); next.host < best.host) best = std::move(next);
  }
  return best;
}

Samples agreements(Generator<TimedCommand> commands, std::optional<Fault>& refusal) try {
  if (least_disturbed(commands, 3).host < kShortestCheckable)
    throw unsupported("the command is too short to check a timer against");
  co_yield kWarmedUp;
  for (;;) {
    const TimedCommand timed = least_disturbed(commands, 2);
    co_yield signed_event_time(timed.event, CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_END) /
        timed.host;
  }
} catch (...) {
  if (const Fault fault = current_fault(); fault.is_refusal()) refusal = fault;
  throw;
}

Generator<TimedCommand> spins(Workspace& workspace) {
  Spin spin(workspace, 1ms);
  const cl::CommandQueue& queue = workspace.session().profiling_queue();
  for (;;)
    co_yield spin.check().around([&] { return time_command([&] { return spin.enqueue(queue); }); });
}

}  // namespace

TimedCommand time_command(const std::function<cl::Event()>& enqueue) {
  const Stopwatch watch;
  const cl::Event event = enqueue();
  event.wait();
  return {watch.elapsed(), event};
}

Seconds EventTimes::of(const TimedCommand& command) {
  return accept(signed_event_time(command.event, from_, to_), command.host);
}

Seconds EventTimes::accept(Seconds event, Seconds host) {
  ++seen_;
  // Unlike a command that is checked, this may rightly be a small part of the host's time.
  if (event >= 0s && (event <= host || timer_agrees(event / host))) return event;
  ++impossible_;
  if (too_many_impossible(impossible_, seen_)) {
    if (event < 0s) throw withheld("an event's stamps are in the wrong order");
    throw withheld("an event shows " + format_value(event.count(), unit::kSeconds) +
                   " within a wait of " + format_value(host.count(), unit::kSeconds));
  }
  return std::clamp(event, Seconds(0), host);
}

void TimerCheck::check(Command command, const Generator<TimedCommand>& commands) {
  const auto agreement =
      bench_.require({metric::kTimerAgreement, {command}}, agreements(commands, refusal_));
  if (!agreement) return;
  if (timer_agrees(agreement->value)) {
    any_agreed_ = true;
  } else {
    objection_ = "the event timer disagrees with the host clock on a " + Label(command).value;
  }
}

void TimerCheck::check_kernel(Workspace& workspace) { check(Command::kKernel, spins(workspace)); }

void TimerCheck::require_trust() const {
  if (!objection_.empty()) throw withheld(objection_);
  if (!any_agreed_) throw refusal_.value_or(withheld("the event timer could not be checked"));
}

}  // namespace clbench
