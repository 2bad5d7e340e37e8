// One cause gives one alert.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "client/analysis/rules.h"
#include "client/render/text.h"
#include "proto/support/text.h"

namespace clbench::analysis {
namespace {

// Two devices can fail alike by chance.
constexpr std::size_t kLeastForCommonCause = 3;
constexpr std::size_t kMostHostsNamed = 5;

// The kind that says most about the cause comes first.
int rank(std::string_view kind) { return kind == kExpectation ? 0 : kind == kRegression ? 1 : 2; }

struct Cause {
  Trouble lead;
  std::vector<std::string> benchmarks;
  bool also_outlier = false;

  bool explains(const Trouble& trouble) const {
    const bool link_changed = std::ranges::any_of(
        trouble.changes, [](const std::string& change) { return change.starts_with("link "); });
    if (lead.column == nullptr && trouble.kind != kExpectation) {
      return link_changed || trouble.onset->run == lead.onset->run;
    }
    return std::ranges::count(benchmarks, trouble.benchmark) > 0 ||
           trouble.onset->run == lead.onset->run ||
           (trouble.kind == lead.kind && trouble.kind != kRegression);
  }

  void add(Trouble trouble) {
    const bool known = std::ranges::count(benchmarks, trouble.benchmark) > 0;
    if (!known) benchmarks.push_back(trouble.benchmark);
    if (trouble.kind == lead.kind) return absorb(lead, std::move(trouble));
    also_outlier = also_outlier || trouble.kind == kOutlier;
    // Another rule on the same benchmark mostly sees the same figures again.
    lead.figures = known ? std::max(lead.figures, trouble.figures) : lead.figures + trouble.figures;
    if (lead.changes.empty()) lead.changes = std::move(trouble.changes);
  }
};

std::string message_of(const Cause& cause) {
  const Trouble& lead = cause.lead;
  std::string message = lead.text + ".";
  const std::size_t more = lead.figures - (lead.column == nullptr ? 0 : 1);
  if (more > 0) {
    message += fmt::format(" It also shows in {} of {}.",
                           render::counted(more, lead.column == nullptr ? "figure" : "more figure"),
                           list_words(cause.benchmarks));
  }
  if (cause.also_outlier) message += " Others of its model and link do better.";
  if (!lead.changes.empty()) message += " Also changed: " + join(lead.changes, "; ") + ".";
  return message;
}

v1::Alert to_alert(const Candidate& candidate, const Cause& cause) {
  const Trouble& lead = cause.lead;
  const std::string& host = candidate.host->host.name();
  const v1::Device* const device = &candidate.device->device;
  // The id leaves the benchmark out, since another may be the worst hit tomorrow.
  v1::Alert alert =
      make_alert(lead.kind, subject_of(host, device), lead.onset->time, message_of(cause));
  alert.clear_affected();
  for (const std::string& benchmark : cause.benchmarks) {
    *alert.add_affected() = subject_of(host, device, benchmark);
  }
  for (const std::string& change : lead.changes) alert.add_changes(clean_text(change));
  alert.set_confirmed(lead.confirmed);
  if (lead.column != nullptr) {
    alert.set_benchmark(lead.benchmark);
    alert.set_metric(lead.column->metric);
    alert.mutable_labels()->insert(lead.column->labels.begin(), lead.column->labels.end());
    alert.set_value(lead.value);
    alert.set_reference(lead.reference);
    alert.set_unit(lead.column->unit);
  }
  return alert;
}

// Equal for regressions that probably share their cause, and empty if the alert stands alone. The
// cause is new software and nothing else, or with nothing changed on the device, its host.
std::string common_cause(const v1::Alert& alert) {
  const bool software = std::ranges::all_of(alert.changes(), [](const std::string& change) {
    return change.starts_with("driver ") || change.starts_with("kernel ");
  });
  if (alert.kind() != kRegression || !software) return "";
  if (alert.changes().empty()) return alert.host() + "\n" + alert.benchmark();
  return join({alert.changes().begin(), alert.changes().end()}, "; ");
}

Time onset_of(const v1::Alert& alert) { return history::to_time(alert.first_seen()); }

v1::Alert join_alerts(std::span<const v1::Alert> members) {
  v1::Alert lead = members.front();
  std::vector<std::string> hosts;
  for (const v1::Alert& other : members.subspan(1)) {
    lead.mutable_affected()->MergeFrom(other.affected());
    if (std::ranges::count(hosts, other.host()) == 0) hosts.push_back(other.host());
  }
  const std::size_t more = members.size() - 1;
  const std::string others =
      lead.changes().empty()
          ? fmt::format("In the same night {} more devices of this host fell too.", more)
          : fmt::format("After the same change {} more devices fell too, on {}.", more,
                        list_words(hosts, kMostHostsNamed));
  lead.set_message(clean_text(lead.message() + " " + others));
  return lead;
}

}  // namespace

std::vector<v1::Alert> alerts_by_cause(const Candidate& candidate) {
  std::vector<Trouble> troubles = candidate.troubles;
  std::ranges::stable_sort(troubles, {}, [](const Trouble& trouble) {
    return std::pair(rank(trouble.kind), trouble.onset->time);
  });
  std::vector<Cause> causes;
  for (Trouble& trouble : troubles) {
    const auto cause =
        std::ranges::find_if(causes, [&](const Cause& each) { return each.explains(trouble); });
    if (cause != causes.end()) {
      cause->add(std::move(trouble));
    } else {
      std::vector<std::string> benchmarks = {trouble.benchmark};
      causes.push_back({std::move(trouble), std::move(benchmarks)});
    }
  }
  std::vector<v1::Alert> alerts;
  alerts.reserve(causes.size());
  for (const Cause& cause : causes) alerts.push_back(to_alert(candidate, cause));
  return alerts;
}

std::vector<v1::Alert> join_common_causes(std::vector<v1::Alert> alerts) {
  std::vector<v1::Alert> joined;
  std::map<std::string, std::vector<v1::Alert>> by_cause;
  for (v1::Alert& alert : alerts) {
    const std::string cause = common_cause(alert);
    (cause.empty() ? joined : by_cause[cause]).push_back(std::move(alert));
  }
  for (auto& [cause, members] : by_cause) {
    std::ranges::stable_sort(members, {}, onset_of);
    for (auto first = members.begin(), last = first; first != members.end(); first = last) {
      // New software may take weeks to reach a fleet.
      last = std::find_if(first, members.end(), [&](const v1::Alert& alert) {
        return alert.changes().empty() &&
               onset_of(alert) - onset_of(*first) >= history::kMissedNight;
      });
      if (std::cmp_less(last - first, kLeastForCommonCause)) {
        std::move(first, last, std::back_inserter(joined));
      } else {
        joined.push_back(join_alerts({first, last}));
      }
    }
  }
  return joined;
}

}  // namespace clbench::analysis
