#include "client/analysis/families.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>

namespace clbench::analysis {
namespace {

// A series that is quiet by luck must not get a family of its own.
constexpr std::size_t kLeastFamily = 3;
// The log variances of like series scatter by about 0.6, as much from the few nights as from real
// differences. A split must show a difference of 3.5 times that, which is this sum of squares.
constexpr double kLeastGain = 4.4;
// A series this far from its family is taken to be unlike it. The bar is higher on the quiet side,
// since a series that only seems quiet is the very one that pooling must catch.
constexpr double kFarQuieter = 2.5;
constexpr double kFarNoisier = 1.8;

using Members = std::vector<std::size_t>;

struct Sum {
  std::size_t count = 0;
  double total = 0;

  void add(double value) {
    ++count;
    total += value;
  }
};

// Sets apart those with the trait, or else those that last no longer than `seconds`.
struct Split {
  double gain = 0;
  std::optional<std::size_t> trait;
  double seconds = 0;

  bool takes(const Relative& one) const {
    return trait ? std::ranges::count(one.traits, *trait) > 0 : one.seconds <= seconds;
  }
};

double mean_of(std::span<const Relative> all, const Members& members) {
  double total = 0;
  for (const std::size_t i : members) total += all[i].log_variance;
  return total / static_cast<double>(members.size());
}

// Takes out the member that lies furthest past the bar, and says whether there was one.
bool drop_stranger(std::span<const Relative> all, Members& members) {
  const double mean = mean_of(all, members);
  const auto strangeness = [&](std::size_t i) {
    const double deviation = all[i].log_variance - mean;
    return std::max(-deviation / kFarQuieter, deviation / kFarNoisier);
  };
  const auto strangest = std::ranges::max_element(members, {}, strangeness);
  if (strangest == members.end() || strangeness(*strangest) < 1) return false;
  members.erase(strangest);
  return true;
}

// `members` are in order of duration.
std::optional<Split> best_split(std::span<const Relative> all, const Members& members) {
  const auto count = static_cast<double>(members.size());
  const double mean = mean_of(all, members);
  Split best;
  const auto consider = [&](Sum part, Split split) {
    if (part.count < kLeastFamily || part.count + kLeastFamily > members.size()) return;
    const auto inside = static_cast<double>(part.count);
    split.gain = part.total * part.total * count / (inside * (count - inside));
    if (split.gain > best.gain) best = split;
  };
  std::map<std::size_t, Sum> by_trait;
  Sum shorter;
  for (std::size_t k = 0; k < members.size(); ++k) {
    const Relative& one = all[members[k]];
    const double deviation = one.log_variance - mean;
    for (const std::size_t trait : one.traits) by_trait[trait].add(deviation);
    shorter.add(deviation);
    if (k + 1 < members.size() && one.seconds < all[members[k + 1]].seconds) {
      consider(shorter, {.seconds = one.seconds});
    }
  }
  for (const auto& [trait, sum] : by_trait) consider(sum, {.trait = trait});
  if (best.gain < kLeastGain) return {};
  return best;
}

}  // namespace

std::vector<Members> find_families(std::span<const Relative> all) {
  if (all.empty()) return {};
  Members everyone(all.size());
  std::iota(everyone.begin(), everyone.end(), 0);
  std::ranges::stable_sort(everyone, {}, [&](std::size_t i) { return all[i].seconds; });
  std::vector<Members> families = {everyone};
  for (std::size_t next = 0; next < families.size();) {
    const std::optional<Split> split = best_split(all, families[next]);
    if (!split) {
      if (!drop_stranger(all, families[next])) ++next;
      continue;
    }
    const auto taken = [&](std::size_t i) { return split->takes(all[i]); };
    Members part;
    std::ranges::copy_if(families[next], std::back_inserter(part), taken);
    std::erase_if(families[next], taken);
    families.push_back(std::move(part));
  }
  return families;
}

}  // namespace clbench::analysis
