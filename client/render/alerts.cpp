#include "client/render/alerts.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <span>

#include "client/render/text.h"
#include "common/model/results.h"
#include "common/model/time.h"
#include "common/text/text.h"

namespace clbench::render {
namespace {

using Alerts = google::protobuf::RepeatedPtrField<v1::Alert>;
using Entry = std::vector<const v1::Alert*>;

constexpr std::size_t kMostHostsNamed = 4;
// For what is no alert, in a summary.
constexpr std::size_t kBriefAsides = 2;

// Forty hosts behind one dead switch differ only in the details after the colon.
std::string_view gist(const v1::Alert& alert) {
  const std::string_view message = alert.message();
  const bool host_is_down = alert.kind() == kMissing && alert.device_id().empty();
  return host_is_down ? message.substr(0, message.find(':')) : message;
}

std::vector<Entry> fold(const std::vector<Entry>& singles) {
  std::vector<Entry> entries;
  std::map<std::string_view, std::size_t> index;
  for (const Entry& single : singles) {
    const auto [found, is_first] = index.try_emplace(gist(*single.front()), entries.size());
    if (is_first) entries.emplace_back();
    entries[found->second].push_back(single.front());
  }
  return entries;
}

// A device's id is long, and needed only beside another of the same name.
std::string describe_briefly(const v1::Alert& alert, const v1::CheckReport& report) {
  const auto namesakes = std::ranges::count_if(report.checked(), [&](const v1::Subject& each) {
    return each.host() == alert.host() && each.device_name() == alert.device_name();
  });
  if (namesakes != 1 || alert.device_name().empty()) return describe_subject(alert);
  return alert.host() + ", " + alert.device_name();
}

std::string describe_subjects(const Entry& entry, const v1::CheckReport& report) {
  if (entry.size() == 1) return describe_briefly(*entry.front(), report);
  std::vector<std::string> hosts;
  for (const v1::Alert* alert : entry) {
    if (hosts.empty() || hosts.back() != alert->host()) hosts.push_back(alert->host());
  }
  const bool devices = !entry.front()->device_id().empty();
  return (devices ? counted(entry.size(), "device") + " on " : "") +
         list_words(hosts, kMostHostsNamed);
}

std::string alert_line(const Entry& entry, const v1::CheckReport& report) {
  const v1::Alert& alert = *entry.front();
  std::vector<std::string> notes;
  const bool fresh = std::ranges::any_of(entry, &v1::Alert::new_);
  if (!alert.new_()) {
    notes.push_back("since " + format_time(to_time(alert.first_seen())));
  }
  if (alert.confirmed()) notes.emplace_back("measured twice");
  notes.push_back(entry.size() == 1 ? "id " + alert.id() : counted(entry.size(), "alert"));
  return fmt::format("{}{}: {}: {} [{}]", fresh ? "NEW " : "", alert.kind(),
                     describe_subjects(entry, report), alert.message(), join(notes, ", "));
}

std::string doubt_line(const Entry& entry, const v1::CheckReport& report) {
  constexpr std::string_view kLead = "cannot tell: ";
  const v1::Alert& alert = *entry.front();
  std::string_view message = alert.message();
  if (message.starts_with(kLead)) message.remove_prefix(kLead.size());
  if (alert.host().empty()) return std::string(message);
  std::vector<std::string> benchmarks;
  for (const v1::Subject& subject : alert.affected()) {
    if (entry.size() == 1 && !subject.benchmark().empty())
      benchmarks.push_back(subject.benchmark());
  }
  return fmt::format("{}{}{}: {}", describe_subjects(entry, report), benchmarks.empty() ? "" : ", ",
                     list_words(benchmarks), message);
}

template <typename Line>
void add_section(Document& document, const std::string& heading, const std::vector<Entry>& entries,
                 std::size_t most, Line line) {
  if (entries.empty()) return;
  document.push_back({Block::kSubheading, heading});
  std::size_t left = 0;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (i < most) {
      document.push_back({Block::kItem, line(entries[i])});
    } else {
      left += entries[i].size();
    }
  }
  if (left > 0) {
    document.push_back({Block::kItem, fmt::format("{} {}; `check --all` lists them", left,
                                                  most == 0 ? "in all" : "more")});
  }
}

void add_mention(Document& document, std::string_view lead, const Alerts& alerts,
                 std::size_t most) {
  std::vector<std::string> names;
  for (const v1::Alert& alert : alerts) {
    names.push_back(fmt::format("{} ({})", alert.host(), alert.kind()));
  }
  if (names.empty()) return;
  document.push_back({Block::kParagraph, fmt::format("{}: {}.", lead, list_words(names, most))});
}

std::vector<Entry> singly(const Alerts& alerts) {
  return collect(alerts, [](const v1::Alert& alert) { return Entry{&alert}; });
}

// The widest first.
void add_blind_spots(Document& document, const v1::CheckReport& report, std::size_t most) {
  auto spots = collect(report.blind_spots(), [](const v1::BlindSpot& spot) { return &spot; });
  if (spots.empty()) return;
  std::ranges::stable_sort(spots, std::greater(), [](const v1::BlindSpot* spot) {
    return std::abs(spot->unit() == unit::kRatio
                        ? spot->lasting_limit() - spot->reference()
                        : std::log(spot->lasting_limit() / spot->reference()));
  });
  document.push_back({Block::kSubheading, "Too noisy: a loss could go unseen"});
  for (const v1::BlindSpot* spot : std::span(spots).first(std::min(most, spots.size()))) {
    const v1::Subject& subject = spot->subject();
    document.push_back(
        {Block::kItem, fmt::format("{}, {}: {}.", subject.host(), subject.device_id(),
                                   describe_blind_spot(*spot))});
  }
  if (spots.size() > most) {
    document.push_back(
        {Block::kItem, fmt::format("{} more; `check --all` lists them", spots.size() - most)});
  }
}

std::string verdict(const v1::CheckReport& report) {
  std::set<std::string_view> hosts;
  std::size_t devices = 0;
  for (const v1::Subject& subject : report.checked()) {
    hosts.insert(subject.host());
    if (!subject.device_id().empty()) ++devices;
  }
  const auto fresh = std::ranges::count_if(report.alerts(), &v1::Alert::new_);
  const std::string alerts =
      report.alerts().empty()
          ? "No alerts"
          : fmt::format("{} ({} new)", counted(report.alerts_size(), "alert"), fresh);
  return fmt::format("{}. Checked {} on {}.", alerts, counted(devices, "device"),
                     counted(hosts.size(), "host"));
}

}  // namespace

std::string describe_subject(const v1::Alert& alert) {
  if (alert.device_id().empty()) return alert.host();
  if (alert.device_name().empty()) return alert.host() + ", " + alert.device_id();
  return fmt::format("{}, {} ({})", alert.host(), alert.device_name(), alert.device_id());
}

Document check_summary(const v1::CheckReport& report, std::size_t most_entries,
                       const std::string& preface) {
  Document document = {{Block::kHeading, verdict(report)}};
  if (!preface.empty()) document.push_back({Block::kParagraph, preface});
  const bool brief = most_entries <= kBriefEntries;
  const std::vector<Entry> alerts = singly(report.alerts());
  add_section(document, "Alerts, the gravest first", brief ? fold(alerts) : alerts, most_entries,
              [&](const Entry& entry) { return alert_line(entry, report); });
  add_mention(document, "Resolved", report.resolved(), most_entries);
  add_mention(document, "Cleared by a second measurement", report.cleared(), most_entries);
  add_mention(document, "Muted or accepted", report.muted(), most_entries);
  const std::size_t asides = brief ? kBriefAsides : most_entries;
  add_section(document, "To watch", singly(report.watched()), asides, [&](const Entry& entry) {
    return describe_subjects(entry, report) + ": " + entry.front()->message();
  });
  add_section(document, "Cannot tell", fold(singly(report.inconclusive())), most_entries / 2,
              [&](const Entry& entry) { return doubt_line(entry, report); });
  add_blind_spots(document, report, asides);
  return document;
}

Grid alert_grid(const v1::CheckReport& report) {
  Grid grid{.header = {"state", "id", "first_seen", "kind", "host", "device_id", "benchmark",
                       "metric", "labels", "message", "new", "code"}};
  const auto add = [&](const std::string& state, const Alerts& alerts) {
    for (const v1::Alert& alert : alerts) {
      grid.rows.push_back({state, alert.id(), format_exact(alert.first_seen()), alert.kind(),
                           alert.host(), alert.device_id(), alert.benchmark(), alert.metric(),
                           labels_key(sorted(alert.labels())), alert.message(),
                           alert.new_() ? "true" : "false", alert.code()});
    }
  };
  add("alert", report.alerts());
  add("muted", report.muted());
  add("inconclusive", report.inconclusive());
  add("watched", report.watched());
  return grid;
}

}  // namespace clbench::render
