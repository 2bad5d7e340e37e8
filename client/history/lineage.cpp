// Reader::lineage: which stored results are the past of which card.
#include <algorithm>
#include <set>

#include "client/history/cards.h"
#include "client/history/descriptions.h"
#include "client/history/reader.h"
#include "client/history/schema.h"

namespace clbench::history {
namespace {

struct Place {
  RowId id = 0;
  Time first_seen;
  Time last_seen;
  v1::Device device;
};

// Tracing reads all of a host's results, and most hosts never change.
bool may_have_moved(Database& database, Reader& reader, const std::vector<Place>& places) {
  if (places.size() < 2) return false;
  const Time newest = std::ranges::max(places, {}, &Place::last_seen).last_seen;
  return std::ranges::any_of(places, [&](const Place& place) {
    if (place.last_seen < newest || newest > reader.calendar().horizon()) return true;
    const auto first = database.integer(
        "SELECT conditions FROM results WHERE device = ? ORDER BY benchmark, time LIMIT 1",
        place.id);
    return first && reader.conditions(*first)->uuid != place.device.uuid();
  });
}

void add_sightings(Database& database, Reader& reader, RowId host, const Place& place,
                   std::vector<Sighting>& sightings) {
  // The last visit counts even if it measured nothing.
  for (Rows row = database.query(
           "SELECT time, run, scope, conditions FROM visits LEFT JOIN "
           "(SELECT run, conditions FROM results WHERE device = ?1 GROUP BY run) USING (run) "
           "WHERE host = ?2 AND (conditions IS NOT NULL OR time = ?3)",
           place.id, host, place.last_seen);
       row.next();) {
    const Conditions* then =
        row.integer(3) == 0 ? nullptr : reader.conditions(row.integer(3)).get();
    if (then != nullptr && then->model.empty() && then->uuid.empty()) then = nullptr;
    sightings.push_back({.time = reader.calendar().settle(row.integer(1), row.time(0)),
                         .run = row.integer(1),
                         .place = place.id,
                         .platform = place.device.platform(),
                         .model = then == nullptr ? place.device.name() : then->model,
                         .uuid = then == nullptr ? place.device.uuid() : then->uuid,
                         .whole = row.integer(2) == kWhole});
  }
}

}  // namespace

Lineage Reader::lineage(RowId host, Time as_of) {
  std::vector<Place> places;
  for (Rows row = database_.query(
           "SELECT id, first_seen, last_seen, description FROM devices WHERE host = ? ORDER BY id",
           host);
       row.next();) {
    places.push_back({row.integer(0), row.time(1), row.time(2),
                      device_description(database_, row.integer(0), row.bytes(3))});
  }
  std::vector<Sighting> sightings;
  if (may_have_moved(database_, *this, places)) {
    for (const Place& place : places) add_sightings(database_, *this, host, place, sightings);
    std::erase_if(sightings, [&](const Sighting& each) { return each.time > as_of; });
    trace_cards(sightings);
  }
  Lineage lineage;
  for (Place& place : places) {
    Card card{.id = place.id, .first_seen = place.first_seen};
    bool is_there = false;
    for (const Sighting& each : sightings) {
      is_there = is_there || each.card == place.id;
      if (each.card == each.place) continue;
      if (each.place == place.id) card.runs_of_others.insert(each.run);
      if (each.card != place.id) continue;
      card.runs_elsewhere[each.place].insert(each.run);
      card.first_seen = std::min(card.first_seen, each.time);
    }
    if (!is_there && !card.runs_of_others.empty()) continue;
    for (const auto& [other, runs] : card.runs_elsewhere)
      card.former_ids.push_back(std::ranges::find(places, other, &Place::id)->device.id());
    card.device = place.device;
    lineage.push_back(std::move(card));
  }
  return lineage;
}

}  // namespace clbench::history
