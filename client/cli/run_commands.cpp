#include "client/cli/commands.h"
#include "client/cli/fleet_run.h"
#include "client/cli/results.h"
#include "client/cli/run_options.h"

namespace clbench::cli {
namespace {

ExitStatus run(Invocation& call, const RunArguments& arguments) {
  RunPlan plan;
  plan.options = run_options(arguments, call.options);
  plan.deadline = positive_duration(
      "--deadline", arguments.deadline.empty() ? call.options.deadline : arguments.deadline);
  plan.trace = arguments.trace;
  if (same_file(plan.trace, call.options.output) || same_file(plan.trace, call.options.db)) {
    throw UsageError("--trace needs a file of its own: " + plan.trace +
                     " is the output or the history");
  }
  plan.targets = required_targets(call.options);

  const RunOutcome outcome = run_fleet(call, std::move(plan));
  print_results(call, outcome.report, arguments.all);
  warn_of_failures(call, outcome.report);
  const ExitStatus status = results_status(outcome.report);
  if (status != ExitStatus::kOk && !has_failure(outcome.report)) warn("nothing could be measured");
  return outcome.saved ? status : ExitStatus::kFailed;
}

}  // namespace

void add_run_commands(Command& root) {
  const auto arguments = std::make_shared<RunArguments>();
  root.add("run", "Measure devices, and print one table that compares them")
      .option("BENCHMARK", "", arguments->benchmarks, "Default: all that `benchmarks` lists")
      .option("--profile", "PROFILE", arguments->profile,
              "quick, standard (the default) or thorough")
      .option("--size", "SIZE", arguments->sizes,
              "A size in place of each sweep, such as 128MiB. Repeat it to measure several")
      .option("--where", "LABEL=VALUE,...", arguments->where,
              "Only the variants with these labels; metric=NAME picks a metric")
      .option("--timeout", "TIME", arguments->timeout,
              "The limit for one benchmark on one device, such as 60s")
      .option("--deadline", "TIME", arguments->deadline,
              "The limit for the whole run, time in a queue included")
      .flag("--force", arguments->force, "Measure a device that another program is using")
      .flag("--together", arguments->together,
            "Also copy on all of a host's devices at once, to expose a shared link")
      .option("--trace", "FILE", arguments->trace, "Write every OpenCL call here, as JSON lines")
      .flag("--all", arguments->all, kAllRowsHelp)
      .example("run --profile quick")
      .example("--host lab-03 run overlap")
      .example("run transfer --size 128MiB --where memory=pinned,direction=h2d")
      .example("run map --format markdown -o report.md --trace calls.jsonl")
      .action(kResultFormats, [arguments](Invocation& call) { return run(call, *arguments); });
}

}  // namespace clbench::cli
