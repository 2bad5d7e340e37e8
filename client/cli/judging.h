// What `check`, `baseline`, `nightly` and `history prune` share.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/analysis/check.h"
#include "client/cli/invocation.h"
#include "client/render/alerts.h"

namespace clbench::cli {

inline const std::vector<Format> kCheckFormats = {Format::kTable,    Format::kJson, Format::kJunit,
                                                  Format::kMarkdown, Format::kCsv,  Format::kHtml};
inline constexpr const char* kMaxAgeHelp =
    "How old results may be before they are missed. Default: 7d";
inline constexpr const char* kAllAlertsHelp = "List every alert by itself, however many there are";

// A check in words.
struct Checked {
  Checked(const analysis::Judgement& judgement, Seconds oldest)
      : report(render::check_report(judgement)), figures(judgement.figures), max_age(oldest) {}

  v1::CheckReport report;
  std::vector<analysis::AlertedFigure> figures;
  // What the check was given, for the page to call the same results stale.
  Seconds max_age;
};

// The hosts that the shared options name, with what is expected of them; nothing if none are named.
std::optional<Inventory> chosen_inventory(const Options& options);

// Only hosts that were typed narrow a list: the history may hold more than client.toml names.
std::vector<std::string> typed_hosts(const Invocation& call);

// From --max-age, or else from client.toml.
Seconds max_age_of(const Options& options, const std::string& typed);

// Throws UsageError if there is no history, instead of making an empty one.
void require_history(const Options& options);

// Lets the next check continue this one's alerts, unless the history is read-only or --no-record
// is given. A failure is only a warning.
void remember_alerts(const Options& options, const v1::CheckReport& report);

void print_check(Invocation& call, const history::Store& store, const Checked& checked, bool all,
                 const std::string& preface = {});

}  // namespace clbench::cli
