// An alert from one night to the next.
#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "client/analysis/rules.h"
#include "common/model/findings.h"
#include "common/model/time.h"

namespace clbench::analysis {
namespace {

using SubjectKey = std::tuple<std::string_view, std::string_view, std::string_view>;

// A finding is about its device, in whichever benchmark it shows.
SubjectKey key_of(const v1::Alert& alert, const v1::Subject& subject) {
  return {subject.host(), subject.device_id(),
          alert.kind() == kFinding ? std::string_view() : subject.benchmark()};
}

bool touches(const v1::Alert& alert, const v1::Alert& other, const v1::Subject& subject) {
  return std::ranges::any_of(alert.affected(), [&](const v1::Subject& each) {
    return key_of(other, each) == key_of(other, subject);
  });
}

bool overlap(const v1::Alert& alert, const v1::Alert& other) {
  return std::ranges::any_of(other.affected(),
                             [&](const v1::Subject& each) { return touches(alert, other, each); });
}

// An acceptance does not cover what the trouble spreads to later.
bool covers(const v1::Alert& accepted, const v1::Alert& alert) {
  // Whoever accepted a loss has accepted the narrow link or the throttling that came with it.
  const bool its_cause =
      slows_the_device(alert.code()) && accepted.code().empty() && history::is_loss(accepted) &&
      std::chrono::abs(to_time(alert.first_seen()) - to_time(accepted.first_seen())) <
          history::kMissedNight;
  return (its_cause || accepted.id() == alert.id()) &&
         std::ranges::all_of(alert.affected(), [&](const v1::Subject& subject) {
           return touches(accepted, alert, subject);
         });
}

// The open alerts that touch a concern's hosts, the oldest first.
class Ancestry {
 public:
  explicit Ancestry(std::span<const v1::Alert> open) {
    for (const v1::Alert& earlier : open) {
      for (const v1::Subject& each : earlier.affected()) by_host_[each.host()].insert(&earlier);
    }
  }

  std::vector<const v1::Alert*> continued_by(const Concern& concern) {
    std::set<const v1::Alert*> near;
    for (const v1::Subject& each : concern.alert.affected()) {
      const auto& alerts = by_host_[each.host()];
      near.insert(alerts.begin(), alerts.end());
    }
    std::erase_if(near, [&](const v1::Alert* earlier) { return !continues(concern, *earlier); });
    std::vector<const v1::Alert*> found(near.begin(), near.end());
    std::ranges::stable_sort(found, {}, [&](const v1::Alert* earlier) {
      return std::pair(earlier->id() != concern.alert.id(), to_time(earlier->first_seen()));
    });
    return found;
  }

 private:
  std::map<std::string, std::set<const v1::Alert*>> by_host_;
};

}  // namespace

bool continues(const Concern& concern, const v1::Alert& earlier) {
  const v1::Alert& alert = concern.alert;
  if (alert.id() == earlier.id()) return true;
  if (!overlap(alert, earlier)) return false;
  const auto* why = std::get_if<reason::PoorFigures>(&concern.reason);
  if (why == nullptr || (earlier.metric().empty() && earlier.benchmark().empty() &&
                         earlier.affected(0).benchmark().empty())) {
    // A failure may become an absence, and the other way round.
    return why == nullptr && alert.code() == earlier.code() && !earlier.has_value();
  }
  if (!earlier.has_value()) return alert.code() == earlier.code() && !alert.has_value();
  return std::ranges::any_of(why->figures,
                             [&](const reason::Figure& figure) {
                               return quotes(earlier, figure.benchmark, figure.column);
                             }) ||
         (alert.has_value() && to_time(alert.first_seen()) <= to_time(earlier.first_seen()));
}

void carry_over(const history::Evidence& evidence, std::span<const v1::Alert> open,
                const std::function<bool(const v1::Alert&)>& was_looked_for, Judgement& judgement) {
  Ancestry ancestry(open);
  std::set<std::string> continued;
  std::set<std::string> ids;
  for (const auto* concerns : {&judgement.alerts, &judgement.muted}) {
    for (const Concern& concern : *concerns) ids.insert(concern.alert.id());
  }
  for (auto* concerns : {&judgement.alerts, &judgement.muted}) {
    for (Concern& concern : *concerns) {
      v1::Alert& alert = concern.alert;
      alert.set_new_(true);
      for (const v1::Alert* earlier : ancestry.continued_by(concern)) {
        // It may go on under an alert of another kind, or as a part of a larger one.
        continued.insert(earlier->id());
        if (!alert.new_() || earlier->kind() != alert.kind()) continue;
        if (earlier->id() != alert.id() && !ids.insert(earlier->id()).second) continue;
        alert.set_id(earlier->id());
        *alert.mutable_first_seen() = earlier->first_seen();
        alert.set_confirmed(alert.confirmed() || earlier->confirmed());
        alert.set_new_(false);
      }
    }
  }
  for (Concern& concern : std::exchange(judgement.alerts, {})) {
    const bool accepted = std::ranges::any_of(evidence.accepted, [&](const v1::Acceptance& each) {
      return covers(each.alert(), concern.alert);
    });
    (accepted ? judgement.muted : judgement.alerts).push_back(std::move(concern));
  }
  for (const v1::Alert& earlier : evidence.open_alerts) {
    if (!continued.contains(earlier.id()) && was_looked_for(earlier))
      (*judgement.report.add_resolved() = earlier).set_new_(false);
  }
}

bool overlaps(const v1::Alert& alert, const google::protobuf::RepeatedPtrField<v1::Alert>& alerts) {
  return std::ranges::any_of(alerts, [&](const v1::Alert& other) {
    return alert.code() == other.code() && overlap(alert, other);
  });
}

}  // namespace clbench::analysis
