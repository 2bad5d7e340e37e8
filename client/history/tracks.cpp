#include "client/history/tracks.h"

#include <fmt/format.h>

namespace clbench::history {

std::string Column::key() const {
  return fmt::format("{}\n{}\n{}\n{}", metric, labels_key(labels), static_cast<int>(clock), unit);
}

bool is_loss(const v1::Alert& alert) {
  return alert.kind() == "regression" || alert.kind() == "expectation";
}

std::vector<std::string> describe_changes(const Conditions& before, const Conditions& after) {
  std::vector<std::string> changes;
  // To or from unknown is no change.
  const auto note = [&]<typename T>(fmt::format_string<const T&, const T&> text, const T& old,
                                    const T& now) {
    if (old != now && old != T{} && now != T{}) changes.push_back(fmt::format(text, old, now));
  };
  note("card swapped, {} -> {}", before.model, after.model);
  if (changes.empty()) note("card swapped, uuid {} -> {}", before.uuid, after.uuid);
  note("driver {} -> {}", before.driver, after.driver);
  note("kernel {} -> {}", before.kernel, after.kernel);
  note("link x{} -> x{}", before.link_width, after.link_width);
  note("link {} -> {} GT/s", before.link_gigatransfers, after.link_gigatransfers);
  note("NUMA binding '{}' -> '{}'", before.numa_binding, after.numa_binding);
  if (before.throttling != after.throttling) {
    changes.push_back(after.throttling.empty() ? "no longer throttled"
                                               : "throttled (" + after.throttling + ")");
  }
  return changes;
}

}  // namespace clbench::history
