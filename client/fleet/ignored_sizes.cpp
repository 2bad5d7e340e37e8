#include "client/fleet/ignored_sizes.h"

#include <algorithm>

#include "common/model/results.h"
#include "common/text/text.h"
#include "common/text/units.h"

namespace clbench::fleet {
namespace {

// A later agent measures each size as it is, or names it in a note that says why not.
bool accounts_for(const v1::BenchmarkResult& result, std::uint64_t size) {
  const Labels wanted = Variant{kSize(size)}.labels();
  const std::string words = " " + format_size(size);
  return std::ranges::any_of(result.measurements(),
                             [&](const auto& row) { return has_labels(row.labels(), wanted); }) ||
         std::ranges::any_of(result.notes(), [&](const std::string& note) {
           return (" " + note).find(words) != std::string::npos;
         });
}

}  // namespace

std::string ignored_sizes(const v1::RunOptions& options, const v1::Host& host) {
  std::vector<const v1::BenchmarkResult*> results;
  for (const v1::Device& device : host.devices()) {
    for (const v1::BenchmarkResult& result : device.benchmarks()) {
      if (result.status() == v1::STATUS_OK) results.push_back(&result);
    }
  }
  const bool ignored = std::ranges::any_of(options.more_sizes(), [&](std::uint64_t size) {
    return std::ranges::none_of(results,
                                [&](const auto* result) { return accounts_for(*result, size); });
  });
  if (results.empty() || !ignored) return "";
  return "this agent takes one --size, so it measured " + format_size(options.size()) +
         " and not " + join(collect(options.more_sizes(), format_size), " or ") +
         "; upgrade it, or run once for each size";
}

}  // namespace clbench::fleet
