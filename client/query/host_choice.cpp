#include "client/query/host_choice.h"

#include <algorithm>

#include "client/query/spelling.h"
#include "common/text/errors.h"
#include "common/text/text.h"

namespace clbench::query {
namespace {

bool has_chosen_labels(const HostChoice& choice, const Labels& labels) {
  return std::ranges::all_of(choice.labels, [&](const auto& wanted) {
    const auto found = labels.find(wanted.first);
    return found != labels.end() && wanted.second.contains(found->second);
  });
}

std::set<std::string> members_of(const std::vector<std::string>& groups,
                                 const Inventory& inventory) {
  std::set<std::string> members;
  for (const InventoryHost& host : inventory.hosts) {
    if (std::ranges::find_first_of(host.groups, groups) != host.groups.end()) {
      members.insert(to_lower(host.name));
    }
  }
  return members;
}

std::vector<std::string> unknown_choices(const HostChoice& choice, const HostLabels& hosts,
                                         const Inventory& inventory) {
  std::vector<std::string> warnings;
  for (const std::string& group : choice.groups) {
    if (std::ranges::count(inventory.groups, group) > 0) continue;
    warnings.push_back(
        unknown_name("group", group, inventory.groups) +
        (inventory.groups.empty() ? ": groups come from an inventory, and none is named" : ""));
  }
  std::map<std::string, std::set<std::string>> known;
  for (const auto& [host, labels] : hosts) {
    for (const auto& [key, value] : labels) known[key].insert(value);
  }
  for (const auto& [key, values] : choice.labels) {
    for (const std::string& value : values) {
      add_once(warnings, unknown_label("host label", key, value, known));
    }
  }
  return warnings;
}

}  // namespace

void HostChoice::add_labels(const std::string& text) {
  std::vector<std::string> pairs;
  for (const std::string& piece : split(text, ',')) {
    // A comma that no further KEY= follows belongs to the value.
    if (pairs.empty() || piece.find('=') != std::string::npos) {
      pairs.push_back(piece);
    } else {
      pairs.back() += "," + piece;
    }
  }
  for (const std::string_view pair : pairs) {
    const std::size_t equals = pair.find('=');
    const std::string key(trim(pair.substr(0, equals)));
    if (equals == std::string_view::npos || key.empty()) {
      throw UsageError("'" + clean_text(pair) + "' is not KEY=VALUE: write it like room=B");
    }
    labels[key].emplace(trim(pair.substr(equals + 1)));
  }
}

HostLabels host_labels(const history::Store& store, const Inventory& inventory) {
  HostLabels hosts;
  for (const InventoryHost& host : inventory.hosts) hosts[to_lower(host.name)] = host.labels;
  const v1::HostList recorded = store.hosts();
  for (const v1::HostSummary& host : recorded.hosts()) {
    hosts[to_lower(host.name())].merge(sorted(host.labels()));
  }
  return hosts;
}

std::vector<std::string> choose_hosts(const HostChoice& choice, const history::Store& store,
                                      const Inventory& inventory, history::Filter& filter) {
  if (choice.groups.empty() && choice.labels.empty()) return {};
  const HostLabels hosts = host_labels(store, inventory);
  const std::set<std::string> members = members_of(choice.groups, inventory);
  std::vector<std::string> chosen;
  for (const auto& [name, labels] : hosts) {
    if ((choice.groups.empty() || members.contains(name)) && has_chosen_labels(choice, labels) &&
        is_chosen_host(filter.hosts, name)) {
      chosen.push_back(name);
    }
  }
  // An empty list would let every host through, and no host has an empty name.
  if (chosen.empty()) chosen.emplace_back();
  filter.hosts = std::move(chosen);
  return unknown_choices(choice, hosts, inventory);
}

}  // namespace clbench::query
