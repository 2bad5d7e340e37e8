#include "client/history/cards.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "client/history/tracks.h"

namespace clbench::history {
namespace {

using Identity = std::pair<std::string, std::string>;

Identity identity_of(const Sighting& sighting) { return {sighting.platform, sighting.uuid}; }

// Goes back in time, a run at a time.
class Tracer {
 public:
  explicit Tracer(const std::vector<Sighting>& newest_first) {
    std::map<std::pair<RowId, Identity>, RowId> places;
    for (const Sighting& each : newest_first) {
      first_seen_[each.place] = each.time;
      // Tiles of a card share a UUID, and some drivers give all cards the same.
      if (places.try_emplace({each.run, identity_of(each)}, each.place).first->second != each.place)
        shared_.insert(identity_of(each));
    }
  }

  void take(std::span<Sighting> run) {
    taken_.clear();
    for (Sighting& each : run) {
      if (has_identity(each)) assign(each, by_identity_[identity_of(each)]);
    }
    for (Sighting& each : run) assign(each, by_place_[each.place]);
    for (Sighting& each : run) {
      for (const auto& [card, later] : oldest_) {
        if (could_become(each, *later)) assign(each, card);
      }
    }
    // The rest are seen here for the last time. If a card has since moved into the place of one,
    // that one goes by the place which the other left.
    for (Sighting& each : run) {
      if (!oldest_.contains(each.place)) assign(each, each.place);
    }
    for (Sighting& each : run) {
      for (const Sighting& other : run) {
        if (!oldest_.contains(other.place)) assign(each, other.place);
      }
      if (each.card == 0) each.card = each.place;
    }
    for (const Sighting& each : run) {
      by_place_[each.place] = by_identity_[identity_of(each)] = each.card;
      oldest_[each.card] = &each;
      surveyed_ = surveyed_ || each.whole;
    }
  }

 private:
  bool has_identity(const Sighting& sighting) const {
    return !sighting.uuid.empty() && !shared_.contains(identity_of(sighting));
  }

  bool could_become(const Sighting& earlier, const Sighting& later) const {
    return surveyed_ && (earlier.whole || first_seen_.at(later.place) > earlier.time) &&
           !(has_identity(earlier) && has_identity(later)) && earlier.platform == later.platform &&
           is_same_model(earlier.model, later.model);
  }

  void assign(Sighting& sighting, RowId card) {
    if (sighting.card == 0 && card != 0 && taken_.insert(card).second) sighting.card = card;
  }

  std::map<RowId, Time> first_seen_;
  std::set<Identity> shared_;
  std::map<Identity, RowId> by_identity_;
  std::map<RowId, RowId> by_place_;
  // Of each card, so far.
  std::map<RowId, const Sighting*> oldest_;
  std::set<RowId> taken_;
  bool surveyed_ = false;
};

}  // namespace

void trace_cards(std::vector<Sighting>& sightings) {
  std::ranges::stable_sort(sightings, std::greater(),
                           [](const Sighting& each) { return std::pair(each.time, each.run); });
  Tracer tracer(sightings);
  for (auto first = sightings.begin(), last = first; first != sightings.end(); first = last) {
    last = std::find_if(first, sightings.end(),
                        [&](const Sighting& each) { return each.run != first->run; });
    tracer.take({first, last});
  }
}

}  // namespace clbench::history
