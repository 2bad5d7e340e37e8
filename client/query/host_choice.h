// Picking hosts by their groups and labels.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "client/history/store.h"
#include "client/inventory/inventory.h"

namespace clbench::query {

// A host must be in one of the groups, and have one of the values of each label.
struct HostChoice {
  std::vector<std::string> groups;
  std::map<std::string, std::set<std::string>> labels;

  // "room=B" or "room=B,rack=2". Throws UsageError.
  void add_labels(const std::string& text);
};

// By the host's name in lower case: its labels as last recorded, and over them the inventory's.
using HostLabels = std::map<std::string, Labels>;
HostLabels host_labels(const history::Store& store, const Inventory& inventory);

// Narrows the filter's hosts to the choice. Returns a warning for each group or label that no
// host has.
std::vector<std::string> choose_hosts(const HostChoice& choice, const history::Store& store,
                                      const Inventory& inventory, history::Filter& filter);

}  // namespace clbench::query
