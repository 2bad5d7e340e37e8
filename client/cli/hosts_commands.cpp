#include <fmt/format.h>

#include "client/cli/commands.h"
#include "client/cli/judging.h"
#include "client/cli/results.h"
#include "common/model/json.h"
#include "common/model/time.h"
#include "common/text/text.h"

namespace clbench::cli {
namespace {

using history::Access;
using history::Store;
using render::Block;

const std::vector<Format> kFormats = {Format::kTable, Format::kJson, Format::kCsv,
                                      Format::kMarkdown};
constexpr std::size_t kLongestName = 253;

render::Grid hosts_grid(const v1::HostList& list, bool for_people) {
  render::Grid grid{.header = {"host", "address", "status", "devices", "last_seen", "retired_at",
                               "former_names", "labels"},
                    .numeric = {3}};
  if (for_people)
    grid.header = {"host", "address", "status", "devices", "last seen (UTC)", "formerly", "labels"};
  for (const v1::HostSummary& host : list.hosts()) {
    const std::string devices = std::to_string(host.devices());
    const std::string names = join(collect(host.former_names()), " ");
    const std::string labels = labels_key(sorted(host.labels()));
    if (for_people) {
      grid.rows.push_back({host.name(), host.address(),
                           host.has_retired_at() ? "retired" : status_name(host.status()), devices,
                           format_time(host.last_seen()), names, labels});
    } else {
      grid.rows.push_back({host.name(), host.address(), v1::Status_Name(host.status()), devices,
                           format_exact(host.last_seen()),
                           host.has_retired_at() ? format_exact(host.retired_at()) : "", names,
                           labels});
    }
  }
  return grid;
}

// `outcome`, if any, takes the table's place.
ExitStatus print_hosts(Invocation& call, const v1::HostList& list,
                       const std::string& outcome = {}) {
  render::Document document = {{.kind = Block::kTable, .grid = hosts_grid(list, true)}};
  if (list.hosts().empty())
    document = {{Block::kParagraph, "No such hosts in " + call.options.db + "."}};
  if (!outcome.empty()) document = {{Block::kParagraph, outcome}};
  call.out.write(call.format == Format::kJson  ? to_json(list)
                 : call.format == Format::kCsv ? render::grid_csv(hosts_grid(list, false))
                                               : document_in_format(call, document));
  return ExitStatus::kOk;
}

ExitStatus list_hosts(Invocation& call) {
  return print_hosts(call, Store(call.options.db, Access::kRead).hosts({typed_hosts(call)}));
}

ExitStatus rename(Invocation& call, const std::string& name, const std::string& new_name) {
  require_history(call.options);
  if (new_name.empty() || new_name.size() > kLongestName || clean_text(new_name) != new_name ||
      new_name.find_first_of(" ,=[]") != std::string::npos) {
    throw UsageError("the new name must be one word of up to 253 bytes, without , = [ or ]");
  }
  Store store(call.options.db, Access::kWrite);
  store.rename_host(name, new_name, std::chrono::system_clock::now());
  return print_hosts(call, store.hosts({{new_name}}),
                     fmt::format("{0} is now {1}, with its history. Use that name in the inventory "
                                 "or for its agent: later results under {0} start a new host.",
                                 name, new_name));
}

ExitStatus retire(Invocation& call, const std::string& name) {
  require_history(call.options);
  Store store(call.options.db, Access::kWrite);
  const bool changed = store.retire_host(name, std::chrono::system_clock::now());
  return print_hosts(call, store.hosts({{name}}),
                     name + (changed ? " is retired." : " was retired already.") +
                         " Its history stays, and `hosts restore` brings it back.");
}

ExitStatus restore(Invocation& call, const std::string& name) {
  require_history(call.options);
  Store store(call.options.db, Access::kWrite);
  const bool changed = store.restore_host(name);
  return print_hosts(call, store.hosts({{name}}),
                     name + (changed ? " is back in service." : " was not retired."));
}

}  // namespace

void add_hosts_commands(Command& root) {
  const auto name = std::make_shared<std::string>();
  const auto new_name = std::make_shared<std::string>();
  const char* const help = "As `hosts` lists it";
  Command& hosts = root.add("hosts", "List, rename or retire the hosts in the history");
  hosts.add("list", "List the hosts in the history").action(kFormats, list_hosts);
  hosts.add("rename", "Give a host's history a new name, joining it to any that has that name")
      .option("OLD", "", *name, help, Need::kRequired)
      .option("NEW", "", *new_name, "Its name from now on", Need::kRequired)
      .example("hosts rename lab-03 gpu-03")
      .action(kFormats, [=](Invocation& call) { return rename(call, *name, *new_name); });
  hosts.add("retire", "Take a host out of alerts, tables, the page and the nightly run")
      .option("NAME", "", *name, help, Need::kRequired)
      .example("hosts retire lab-19")
      .action(kFormats, [=](Invocation& call) { return retire(call, *name); });
  hosts.add("restore", "Put a retired host back into service")
      .option("NAME", "", *name, help, Need::kRequired)
      .action(kFormats, [=](Invocation& call) { return restore(call, *name); });
  hosts.action(kFormats, list_hosts);
}

}  // namespace clbench::cli
