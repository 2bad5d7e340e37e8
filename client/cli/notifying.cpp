#include "client/cli/notifying.h"

#include <algorithm>

#include "client/cli/commands.h"
#include "client/notify/delivery.h"

namespace clbench::cli {
namespace {

ExitStatus send_test(Invocation& call, const std::vector<std::string>& typed) {
  const std::vector<notify::Target> targets = notify_targets(call.options, typed);
  if (targets.empty()) throw UsageError("name a target, or set `notify` in client.toml");
  ExitStatus status = ExitStatus::kOk;
  for (const notify::Target& target : targets) {
    if (const std::string why = notify::deliver(target, {}); why.empty()) {
      call.out.write("Sent a test message to " + target.name() + "\n");
    } else {
      warn("could not notify " + target.name() + ": " + why);
      status = ExitStatus::kFailed;
    }
  }
  return status;
}

}  // namespace

std::vector<notify::Target> notify_targets(const Options& options,
                                           const std::vector<std::string>& typed) {
  std::vector<notify::Target> targets;
  for (const std::string& text : typed.empty() ? options.notify : typed) {
    notify::Target target = about_option("--notify", [&] { return notify::parse_target(text); });
    if (std::ranges::count(targets, target.place, &notify::Target::place) == 0)
      targets.push_back(std::move(target));
  }
  return targets;
}

void send_news(const Options& options, const std::vector<notify::Target>& targets,
               const v1::CheckReport& report) {
  if (targets.empty()) return;
  try {
    history::Store store(options.db, history::Access::kWrite);
    for (const std::string& failure : notify::send_news(store, targets, report)) warn(failure);
  } catch (const std::runtime_error& error) {
    warn(std::string("notifications wait until the history can be written: ") + error.what());
  }
}

void add_notify_commands(Command& root) {
  const auto targets = std::make_shared<std::vector<std::string>>();
  root.add("notify", "Try the targets of --notify")
      .add("test", "Send a test message; exit with 1 if it cannot be delivered")
      .option("TARGET,--notify", "", *targets, "As for --notify. Default: those of client.toml")
      .example("notify test mailto:ops@example.org")
      .action({Format::kTable}, [targets](Invocation& call) { return send_test(call, *targets); });
}

}  // namespace clbench::cli
