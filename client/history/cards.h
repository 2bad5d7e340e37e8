// Follows each card of a host from one bus address to the next.
#pragma once

#include <string>
#include <vector>

#include "client/history/database.h"

namespace clbench::history {

// A device in one run. Its place is the row of `devices` that stands for the id it had then.
struct Sighting {
  Time time;
  RowId run = 0;
  RowId place = 0;
  std::string platform;
  std::string model;
  std::string uuid;
  // The run asked for all of the host's devices.
  bool whole = true;
  // What trace_cards() finds: the place where that card is now, or where it was last.
  RowId card = 0;
};

// A card is known by its UUID. Without one, a device that first appears when another of its model
// has gone is taken to be that one. A card that replaces another in its place carries on its past.
void trace_cards(std::vector<Sighting>& sightings);

}  // namespace clbench::history
