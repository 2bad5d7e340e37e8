#include "server/agent/together.h"

#include <deque>

namespace clbench::agent {
namespace {

// Time for every worker to get its request before the start, even on a loaded host.
constexpr Seconds kStartDelay{0.2};

struct Participant {
  Session session;
  v1::BenchmarkResult& part;
};

void saturate(const Site& site, Participant& participant, Clock::time_point start) {
  wire::Request request;
  participant.session.address(*request.mutable_saturate());
  // On Linux the steady clock is CLOCK_MONOTONIC.
  request.mutable_saturate()->set_start_ns(
      std::chrono::nanoseconds(start.time_since_epoch()).count());
  participant.session.worker().ask(request, benchmark_limit(site.job.options()),
                                   [&part = participant.part](const wire::Event& event) {
                                     if (event.has_measurement())
                                       *part.add_measurements() = event.measurement();
                                   });
}

// Records a failure, and says whether there was none.
bool succeeded(const Participant& participant) {
  const Outcome& outcome = participant.session.worker().outcome();
  if (outcome.status() == v1::STATUS_OK) return true;
  const std::string error = "copying on all devices at once: " + outcome.error();
  if (outcome.status() == v1::STATUS_UNSUPPORTED) {
    participant.part.add_notes(error);
  } else {
    participant.part.set_status(outcome.status());
    participant.part.set_error(error);
  }
  return false;
}

}  // namespace

std::map<std::string, v1::BenchmarkResult> measure_together(const Site& site,
                                                            const v1::Host& host) {
  const Condition cancelled = [&] { return site.job.is_cancelled(); };
  std::map<std::string, v1::BenchmarkResult> parts;
  std::deque<Participant> participants;
  for (const v1::Device& device : host.devices()) {
    Participant participant{Session(site, device), parts[device.id()]};
    if (const auto obstacle = participant.session.prepare()) {
      participant.part.add_notes("left out of the copy on all devices at once: " +
                                 obstacle->error());
      continue;
    }
    site.watch.begin(participant.session.worker().pid());
    saturate(site, participant, {});
    await(site.supervisor, {&participant.session.worker()}, cancelled);
    v1::BenchmarkResult seen;
    site.watch.end(seen);
    participant.part.set_contended(seen.contended());
    *participant.part.mutable_context()->mutable_other_work() = seen.context().other_work();
    if (succeeded(participant)) participants.push_back(std::move(participant));
  }
  if (participants.size() == 1) {
    participants.front().part.add_notes("a copy on all devices at once needs two devices or more");
    return parts;
  }
  const Clock::time_point start = after(kStartDelay);
  std::vector<Worker*> workers;
  for (Participant& participant : participants) {
    saturate(site, participant, start);
    workers.push_back(&participant.session.worker());
  }
  await(site.supervisor, workers, cancelled);
  for (const Participant& participant : participants) succeeded(participant);
  return parts;
}

}  // namespace clbench::agent
