// Narrowing a check's report to what a person asked about.
#include <algorithm>
#include <set>

#include "client/analysis/check.h"
#include "common/model/results.h"
#include "common/model/time.h"

namespace clbench::analysis {
namespace {

bool admits(const std::vector<std::string>& names, const std::string& name) {
  return names.empty() || std::ranges::count(names, name) > 0;
}

bool selected(const history::Filter& filter, const v1::Subject& subject) {
  v1::Device device;
  device.set_id(subject.device_id());
  device.set_name(subject.device_name());
  device.set_type(subject.device_type());
  return is_selected(filter.devices, device);
}

}  // namespace

v1::CheckReport filtered(v1::CheckReport report, const history::Filter& filter) {
  keep_if(*report.mutable_checked(), [&](const v1::Subject& subject) {
    return is_chosen_host(filter.hosts, subject.host()) &&
           (subject.device_id().empty() || selected(filter, subject));
  });
  std::set<std::string> hosts;
  for (const v1::Subject& subject : report.checked()) hosts.insert(subject.host());

  // A host that is down takes the chosen devices with it.
  const auto passes = [&](const v1::Subject& subject) {
    const bool device = subject.device_id().empty()
                            ? filter.devices.empty() || hosts.contains(subject.host())
                            : selected(filter, subject);
    return device && is_chosen_host(filter.hosts, subject.host()) &&
           admits(filter.benchmarks, subject.benchmark());
  };
  for (auto* alerts :
       {report.mutable_alerts(), report.mutable_inconclusive(), report.mutable_muted(),
        report.mutable_resolved(), report.mutable_cleared(), report.mutable_watched()}) {
    keep_if(*alerts, [&](const v1::Alert& alert) {
      return std::ranges::any_of(alert.affected(), passes) &&
             (filter.metric.empty() || filter.metric == alert.metric()) &&
             has_labels(alert.labels(), filter.labels) &&
             (!filter.since || to_time(alert.first_seen()) >= *filter.since) &&
             (!filter.until || to_time(alert.first_seen()) <= *filter.until);
    });
  }
  keep_if(*report.mutable_blind_spots(), [&](const v1::BlindSpot& spot) {
    return passes(spot.subject()) && (filter.metric.empty() || filter.metric == spot.metric()) &&
           has_labels(spot.labels(), filter.labels);
  });
  return report;
}

}  // namespace clbench::analysis
