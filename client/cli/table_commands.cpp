#include <algorithm>
#include <memory>

#include "client/cli/commands.h"
#include "client/cli/judging.h"
#include "client/cli/results.h"
#include "client/cli/run_options.h"
#include "client/query/device_table.h"
#include "client/query/host_choice.h"
#include "client/query/spelling.h"
#include "client/render/device_table.h"
#include "common/model/json.h"

namespace clbench::cli {
namespace {

struct TableArguments {
  std::string sort;
  bool reverse = false;
  std::vector<std::string> where;
  std::vector<std::string> labels;
  std::vector<std::string> benchmarks;
  std::string metric;
  std::string until;
  std::string max_age;
};

query::TableQuestion question_of(const Invocation& call, const TableArguments& arguments) {
  query::TableQuestion question{.filter = {.hosts = typed_hosts(call),
                                           .devices = call.typed.devices,
                                           .benchmarks = listed_names(arguments.benchmarks),
                                           .metric = arguments.metric},
                                .sort = arguments.sort,
                                .reverse = arguments.reverse};
  for (const std::string& text : arguments.where) {
    about_option("--where", [&] { query::add_where(text, question.filter, question.conditions); });
  }
  if (!arguments.until.empty()) {
    question.filter.until = about_option("--until", [&] { return parse_time(arguments.until); });
  }
  return question;
}

std::string in_format(const Invocation& call, const v1::DeviceTable& table) {
  if (call.format == Format::kJson) return to_json(table);
  if (call.format == Format::kCsv) return render::grid_csv(render::device_table_records(table));
  if (call.format == Format::kTable) return render::device_table_text(table, call.style);
  return document_in_format(call, render::device_table_document(table));
}

ExitStatus print_table(Invocation& call, const TableArguments& arguments) {
  query::TableQuestion question = question_of(call, arguments);
  query::HostChoice choice;
  for (const std::string& text : arguments.labels) {
    about_option("--label", [&] { choice.add_labels(text); });
  }
  const Seconds max_age = max_age_of(call.options, arguments.max_age);
  require_history(call.options);
  const history::Store store(call.options.db, history::Access::kRead);
  const Inventory inventory =
      call.options.inventory.empty() ? Inventory() : load_inventory(call.options.inventory);

  std::ranges::for_each(query::misspellings(question.filter, store, inventory), warn);
  std::ranges::for_each(query::choose_hosts(choice, store, inventory, question.filter), warn);
  const auto [table, warnings] = query::device_table(store, inventory, question, max_age);
  std::ranges::for_each(warnings, warn);
  call.out.write(in_format(call, table));
  if (!table.rows().empty() && !table.columns().empty()) return ExitStatus::kOk;
  warn(table.rows().empty() ? "no device in the history matches"
                            : "no figure in the history matches");
  return ExitStatus::kFailed;
}

}  // namespace

void add_table_commands(Command& root) {
  const auto arguments = std::make_shared<TableArguments>();
  root.add("table", "Rank the fleet from the history: a row for each device")
      .option("--sort", "METRIC", arguments->sort,
              "Best first by a figure, such as round_trip or bandwidth.h2d.pinned; or by host, "
              "device or age")
      .flag("--reverse", arguments->reverse, "Sort the other way round")
      .option("--where", "CONDITION,...", arguments->where,
              "'FIGURE>VALUE' keeps devices, also with <, <= and >=; LABEL=VALUE keeps figures")
      .option("--label", "KEY=VALUE", arguments->labels, "Only hosts with this label; repeatable")
      .option("--benchmark", "NAME", arguments->benchmarks, "Only this benchmark's figures")
      .option("--metric", "NAME", arguments->metric, "Only this metric, headline or not")
      .option("--until", "TIME", arguments->until, "The fleet as it stood at this date or age")
      .option("--max-age", "AGE", arguments->max_age,
              "Older figures are stale, and are not ranked. Default: 7d")
      .example("table --sort round_trip --benchmark launch")
      .example("table --label room=B --where 'peak.fp64>=30TFLOP/s'")
      .example("table --where memory=pinned,size=16MiB --sort h2d")
      .example("table --format csv -o fleet.csv")
      .action(kResultFormats,
              [arguments](Invocation& call) { return print_table(call, *arguments); });
}

}  // namespace clbench::cli
