#include "client/inventory/inventory.h"

#include <algorithm>
#include <set>

#include "client/inventory/foreign_lists.h"
#include "client/inventory/inventory_file.h"
#include "client/inventory/known_agents.h"
#include "common/os/files.h"
#include "common/text/errors.h"
#include "common/text/text.h"

namespace clbench {
namespace {

constexpr auto kNone = std::string_view::npos;

std::string_view without_comment(std::string_view line) {
  return trim(line.substr(0, line.find('#')));
}

// A list's line can hold brackets and an equals sign too: "[::1]:9700", "gpu=[fd00::3]".
bool is_toml_line(std::string_view line) {
  const std::size_t equals = line.find('=');
  const std::string_view value = equals == kNone ? line : trim(line.substr(equals + 1));
  if (equals != kNone && value.find_first_of("\"'{") != kNone) return true;
  if (!value.starts_with('[')) return false;
  const std::string_view inside = value.substr(1, value.find(']') - 1);
  const bool ipv6 = std::ranges::count(inside, ':') > 1 && inside.find_first_of("\"'") == kNone;
  const bool range = !inside.empty() && inside.find_first_not_of("0123456789-, ") == kNone;
  return !ipv6 && !range;
}

InventoryFile read_list(const std::vector<std::string>& lines) {
  refuse_foreign_list(lines);
  InventoryFile file{.sections = {{}}};
  for (std::size_t i = 0; i < lines.size(); ++i) {
    // A spreadsheet puts quotes around a cell that holds a comma.
    std::string list = lines[i];
    std::ranges::replace(list, '"', ' ');
    file.add_hosts(list, i + 1);
  }
  return file;
}

InventoryFile read_toml_or_explain(const std::string& text,
                                   const std::vector<std::string>& lines) try {
  return read_toml(text);
} catch (const Mistake&) {
  refuse_ansible_groups(lines);
  throw;
}

void check_groups(const std::vector<std::string>& wanted, const std::vector<std::string>& present,
                  const std::string& file_name) {
  for (const std::string& group : wanted) {
    if (std::ranges::count(present, group) > 0) continue;
    const auto guess = closest_word(group, present);
    throw UsageError(file_name + " has no group '" + clean_text(group) + "'; " +
                     (guess             ? "did you mean '" + *guess + "'?"
                      : present.empty() ? "it has no groups at all"
                                        : "its groups are " + join(present, ", ")));
  }
}

void add_known_members(Inventory& inventory, const KnownAgents& known) {
  std::set<std::string> taken;
  for (const InventoryHost& host : inventory.hosts) taken.insert(host.name);
  for (const InventoryHost& service : inventory.services) {
    for (const auto& [address, agent] : known) {
      if (agent.service != service.name || !taken.insert(agent.name).second) continue;
      InventoryHost& member = inventory.hosts.emplace_back(service);
      member.name = agent.name;
      member.address = parse_address(address, service.address.port);
      member.named_by_agent = true;
      member.is_service = false;
      member.service = service.name;
      if (member.tls_name.empty()) member.tls_name = service.address.host;
    }
  }
}

}  // namespace

const InventoryHost* Inventory::find(std::string_view name) const {
  const auto found = std::ranges::find(hosts, name, &InventoryHost::name);
  return found == hosts.end() ? nullptr : &*found;
}

Inventory parse_inventory(std::string_view text, const std::string& file_name,
                          const std::vector<std::string>& groups) {
  try {
    const std::string normal = normalize_text(text);
    const std::vector<std::string> lines =
        collect(split(normal, '\n'),
                [](const std::string& line) { return std::string(without_comment(line)); });
    const bool toml = std::ranges::any_of(lines, [&](const std::string& line) {
      // In a .toml file, `hosts = lab-01` has lost its quotes and is no NAME=HOST.
      return is_toml_line(line) || (file_name.ends_with(".toml") && line.find('=') != kNone);
    });
    const InventoryFile file = toml ? read_toml_or_explain(normal, lines) : read_list(lines);
    if (file.listed == 0) throw UsageError(file_name + " lists no hosts");
    Inventory inventory = merge(file, groups);
    check_groups(groups, inventory.groups, file_name);
    return inventory;
  } catch (const Mistake& mistake) {
    throw UsageError(file_name + ":" + std::to_string(mistake.line) + ": " + mistake.what());
  }
}

Inventory load_inventory(const std::filesystem::path& file,
                         const std::vector<std::string>& groups) {
  Inventory inventory = parse_inventory(os::read_file(file, kMaxInventoryBytes), file, groups);
  const KnownAgents known = load_known_agents();
  std::vector<HostEntry*> entries;
  entries.reserve(inventory.hosts.size());
  for (InventoryHost& host : inventory.hosts) entries.push_back(&host);
  recall_names(entries, known);
  add_known_members(inventory, known);
  return inventory;
}

}  // namespace clbench
