// A device against its own history, or against a pinned baseline.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>
#include <ranges>

#include "client/analysis/families.h"
#include "client/analysis/rules.h"
#include "client/analysis/statistics.h"
#include "client/render/text.h"

namespace clbench::analysis {
namespace {

// A level is a normal to fall from once it has held this long; the first needs less, or a fault in
// a history's first week would become its normal.
constexpr std::size_t kLeastNightsAtFirstLevel = 3;
// An alert ends when the loss is under this share of the threshold, or under the threshold and half
// of what it was, so that one near the threshold does not come and go.
constexpr double kStayShare = 0.7;
// To a level and away from it, twice.
constexpr std::size_t kMovesToRecur = 4;
// A loss of this many spreads that the few nights cannot prove is still worth a mention.
constexpr double kSuspectSpreads = 8;
// With fewer peers than this the device's own series are pooled too.
constexpr double kEnoughPeers = 2;
// For a spread that is assumed, not estimated.
constexpr double kAssumedDof = 80;
// Past this, a series must lose more than a third to show it.
constexpr double kNoisySpread = 0.07;

// One column of one track.
struct Series {
  LiveTrack* live = nullptr;
  std::size_t index = 0;
  const ColumnInfo* info = nullptr;
  Variance variance;
  double reference = NAN;
  // How many results stand behind the reference.
  double reference_nights = 0;
  std::size_t earlier_nights = 0;
  bool pinned = false;

  // Of the difference between one result and the reference.
  double noise(double spread) const { return spread * std::sqrt(1 + 1 / reference_nights); }
};

struct Level {
  double mean = NAN;
  std::size_t nights = 0;
};

// The best level that has held, which is why a lasting fault never becomes the reference.
Level normal_level(std::span<const double> scores, std::span<const std::uint8_t> levels) {
  if (scores.empty()) return {};
  std::vector<Level> all(std::ranges::max(levels) + 1U, {.mean = 0});
  for (std::size_t i = 0; i < scores.size(); ++i) {
    Level& level = all[levels[i]];
    level.mean += (scores[i] - level.mean) / static_cast<double>(++level.nights);
  }
  std::optional<Level> best;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const bool held =
        all[i].nights >= (i == levels.front() ? kLeastNightsAtFirstLevel : kLeastNights);
    if (held && (!best || all[i].mean > best->mean)) best = all[i];
  }
  return best.value_or(std::ranges::max(all, {}, &Level::nights));
}

// A series may keep moving between levels while nothing else changes, as the time of a call does.
// Those levels are its noise, and become one.
void join_recurring_levels(std::span<const history::Sample* const> nights,
                           std::span<std::uint8_t> levels) {
  std::map<std::uint8_t, std::size_t> moves;
  for (std::size_t i = 1; i < levels.size(); ++i) {
    if (levels[i] == levels[i - 1]) continue;
    if (!history::describe_changes(*nights[i - 1]->conditions, *nights[i]->conditions).empty()) {
      continue;
    }
    ++moves[levels[i - 1]];
    ++moves[levels[i]];
  }
  std::erase_if(moves, [](const auto& level) { return level.second < kMovesToRecur; });
  for (std::uint8_t& level : levels) {
    if (moves.contains(level)) level = moves.begin()->first;
  }
}

Series study(LiveTrack& live, std::size_t index, Catalogue& catalogue) {
  const ColumnInfo& info = catalogue.columns(*live.newest().layout)[index];
  Series series{.live = &live, .index = index, .info = &info};
  if (!info.gauge.judged() || std::isnan(info.gauge.score(live.newest().values[index]))) {
    return series;
  }
  std::vector<double> scores;
  scores.reserve(live.nights.size());
  std::vector<const history::Sample*> nights;
  nights.reserve(live.nights.size());
  std::size_t before_normal = 0;
  for (const history::Sample* sample : live.nights) {
    const double score = info.gauge.score(catalogue.value(*sample, info.id));
    if (std::isnan(score)) continue;
    scores.push_back(score);
    nights.push_back(sample);
    if (sample->time < live.normal_from) ++before_normal;
  }
  // The newest helps to show where a step is, but must not widen the spread that it is held
  // against.
  std::vector<std::uint8_t> levels = split_levels(scores);
  scores.pop_back();
  levels.pop_back();
  join_recurring_levels(nights, levels);
  series.earlier_nights = scores.size();
  series.variance = variance_within(scores, levels);

  const history::Sample& baseline = live.track->baseline;
  const double pinned = info.gauge.score(catalogue.value(baseline, info.id));
  series.pinned = !std::isnan(pinned) && baseline.time >= live.normal_from;
  before_normal = std::min(before_normal, scores.size());
  const Level level = series.pinned ? Level{pinned, 1}
                                    : normal_level(std::span(scores).subspan(before_normal),
                                                   std::span(levels).subspan(before_normal));
  series.reference = level.mean;
  series.reference_nights = static_cast<double>(level.nights);
  return series;
}

// The variances of each series on all devices of a model.
class PeerPools {
 public:
  std::unordered_map<SeriesId, Pool>& of(const LiveTrack& live) {
    return pools_[{live.newest().conditions->model, live.benchmark->name, live.track->profile,
                   live.track->method}];
  }

 private:
  using Key = std::tuple<std::string_view, std::string_view, v1::Profile, std::int64_t>;
  std::map<Key, std::unordered_map<SeriesId, Pool>> pools_;
};

void keep_sharper(Variance& kept, Variance other) {
  if (other.dof > kept.dof) kept = other;
}

// For a device with few peers. Short calls scatter more than long ones, pageable copies more than
// pinned ones, and so on.
void pool_in_families(std::span<const Series> all, std::span<Variance> pooled,
                      Catalogue& catalogue) {
  std::vector<std::size_t> known;
  std::vector<std::vector<std::size_t>> traits(all.size());
  std::vector<Relative> relatives;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Series& series = all[i];
    // A figure with no labels is one of a kind.
    if (series.variance.dof < 2 || (*series.live->newest().layout)[series.index].labels.empty()) {
      continue;
    }
    known.push_back(i);
    traits[i] = series.info->traits;
    traits[i].push_back(catalogue.trait("benchmark " + series.live->benchmark->name));
    relatives.push_back(
        {traits[i], series.info->gauge.seconds(series.reference), std::log(series.variance.value)});
  }
  for (const std::vector<std::size_t>& family : find_families(relatives)) {
    std::vector<Variance> own;
    Pool whole;
    for (const std::size_t member : family)
      whole.add(own.emplace_back(all[known[member]].variance));
    std::vector<Pool> pools(own.size(), whole);
    for (std::size_t i = 0; i < own.size(); ++i) pools[i].remove(own[i]);
    const std::vector<Variance> moderated = moderate(own, pools);
    for (std::size_t i = 0; i < own.size(); ++i)
      keep_sharper(pooled[known[family[i]]], moderated[i]);
  }
}

// `all` holds each track's columns in order. The kinds of pool predict differently well, so each is
// calibrated apart, and a series takes the one that helps it most.
std::vector<Variance> pooled_variances(std::span<const Series> all, PeerPools& peers,
                                       Catalogue& catalogue) {
  std::vector<Variance> own;
  std::vector<Pool> of_peers;
  std::vector<Pool> of_siblings(all.size());
  std::unordered_map<SeriesId, Pool>* by_series = nullptr;
  bool lacks_peers = false;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Series& series = all[i];
    own.push_back(series.variance);
    if (series.index == 0) by_series = &peers.of(*series.live);
    Pool& pool = of_peers.emplace_back((*by_series)[series.info->id]);
    pool.remove(series.variance);
    if (pool.dof() >= (kEnoughPeers - 0.5) * series.variance.dof) continue;
    lacks_peers = true;
    for (const std::size_t sibling : series.info->siblings) {
      of_siblings[i].add(all[i - series.index + sibling].variance);
    }
  }
  std::vector<Variance> pooled = moderate(own, of_peers);
  if (!lacks_peers) return pooled;
  const std::vector<Variance> with_siblings = moderate(own, of_siblings);
  for (std::size_t i = 0; i < all.size(); ++i) keep_sharper(pooled[i], with_siblings[i]);
  pool_in_families(all, pooled, catalogue);
  return pooled;
}

// The first result of the present fault, or null if there is none.
const history::Sample* find_onset(const Series& series, double limit, Catalogue& catalogue) {
  const Gauge& gauge = series.info->gauge;
  const std::vector<history::Sample>& samples = series.live->track->samples;
  const Time start = series.pinned ? series.live->track->baseline.time : series.live->normal_from;
  const history::Sample* onset = nullptr;
  std::vector<double> losses;
  for (const history::Sample& sample : std::views::reverse(samples)) {
    const double loss = series.reference - gauge.score(catalogue.value(sample, series.info->id));
    if (std::isnan(loss)) continue;
    if (loss < kStayShare * limit || sample.time < start) break;
    if (loss >= limit) onset = &sample;
    losses.push_back(loss);
  }
  const double first_try = gauge.score(catalogue.value(series.live->first_try(), series.info->id));
  if (onset == nullptr || series.reference - first_try < kStayShare * limit) return nullptr;
  // A new fault gets no such leeway: its second measurement must bear it out in full.
  if (onset == &series.live->first_try() && losses.front() < limit) return nullptr;
  return losses.front() >= std::min(limit, median(losses) / 2) ? onset : nullptr;
}

Trouble describe_regression(const Series& series, const history::Sample* onset, double limit) {
  const LiveTrack& live = *series.live;
  const Gauge& gauge = series.info->gauge;
  const history::Column& column = (*live.newest().layout)[series.index];
  const double value = live.newest().values[series.index];
  const double reference = gauge.value(series.reference);
  const double spread = live.spreads[series.index];
  return {.kind = kRegression,
          .benchmark = live.benchmark->name,
          .column = &column,
          .value = value,
          .reference = reference,
          .strength = (series.reference - gauge.score(value)) / limit,
          .onset = onset,
          .confirmed = live.measured_twice(),
          .text = fmt::format(
              "{} {} is {}: {} against {} {}{}", live.benchmark->name, describe(column),
              gauge.describe_loss(value, reference), format_value(value, column.unit),
              series.pinned ? "the baseline's" : "the usual", format_value(reference, column.unit),
              spread > 0 ? " ±" + gauge.describe_spread(spread) : ""),
          .changes = series.pinned ? history::describe_changes(*live.track->baseline.conditions,
                                                               *live.newest().conditions)
                                   : changes_at(live, onset)};
}

// Holds one device's series against their references.
class DeviceJudge {
 public:
  DeviceJudge(Candidate& candidate, Catalogue& catalogue)
      : candidate_(candidate), catalogue_(catalogue) {}

  void judge(std::span<const Series> all, std::span<const Variance> variances, double budget) {
    std::vector<std::pair<const Series*, double>> tests;
    std::vector<Hypothesis> plans;
    for (std::size_t i = 0; i < all.size(); ++i) {
      const Series& series = all[i];
      const bool known = series.earlier_nights >= kLeastNights && variances[i].dof >= 2;
      if (known) series.live->spreads[series.index] = std::sqrt(variances[i].value);
      if (!known && !series.pinned) continue;
      series.live->judged = true;
      if (std::isnan(series.reference)) continue;
      const Gauge& gauge = series.info->gauge;
      const double spread = known ? series.live->spreads[series.index] : gauge.assumed_spread();
      tests.emplace_back(&series, spread);
      plans.push_back({.dof = known ? variances[i].dof : kAssumedDof,
                       .least = gauge.least_regression(series.reference) / series.noise(spread),
                       .noisy = known && spread > kNoisySpread});
    }
    candidate_.judged_series = tests.size();
    if (candidate_.policy == nullptr) return;
    const std::vector<double> limits = thresholds(plans, budget);
    for (std::size_t i = 0; i < tests.size(); ++i)
      test(*tests[i].first, tests[i].second, limits[i]);
    for (auto& [live, trouble] : troubles_) candidate_.troubles.push_back(std::move(trouble));
    for (auto& [live, text] : suspects_) {
      if (!troubles_.contains(live))
        candidate_.doubts.push_back({kRegression, live->benchmark->name, text});
    }
    for (const LiveTrack& live : candidate_.tracks) note_gaps(live);
  }

 private:
  void test(const Series& series, double spread, double threshold) {
    const Gauge& gauge = series.info->gauge;
    const double noise = series.noise(spread);
    const double least = gauge.least_regression(series.reference);
    const double limit = std::max(threshold * noise, least);
    const double loss = series.reference - gauge.score(series.live->newest().values[series.index]);
    const history::Sample* onset =
        loss < kStayShare * limit ? nullptr : find_onset(series, limit, catalogue_);
    if (onset != nullptr) {
      Trouble trouble = describe_regression(series, onset, limit);
      const auto [lead, is_first] = troubles_.try_emplace(series.live, trouble);
      if (!is_first) absorb(lead->second, std::move(trouble));
      return;
    }
    const bool assumed = series.live->spreads[series.index] == 0;
    if (loss >= std::max(least, assumed ? 2 * noise : kSuspectSpreads * noise)) {
      suspects_.try_emplace(series.live,
                            describe_regression(series, &series.live->newest(), limit).text +
                                "; too few nights to be sure");
    }
  }

  // A profile with no history says nothing as long as another one was judged.
  void note_gaps(const LiveTrack& live) {
    const bool covered = std::ranges::any_of(candidate_.tracks, [&](const LiveTrack& other) {
      return other.benchmark == live.benchmark && (other.judged || &other < &live);
    });
    const auto& columns = catalogue_.columns(*live.newest().layout);
    std::size_t judgeable = 0;
    std::size_t lost = 0;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (!columns[i].gauge.judged()) continue;
      if (!std::isnan(live.newest().values[i])) {
        ++judgeable;
      } else if (live.nights.size() > 1) {
        lost += !std::isnan(catalogue_.value(**std::prev(live.nights.end(), 2), columns[i].id));
      }
    }
    if (!covered && judgeable > 0) {
      candidate_.doubts.push_back(
          {kRegression, live.benchmark->name,
           fmt::format("too little history, {} of the {} earlier results needed",
                       std::min(live.nights.size(), kLeastNights) - 1, kLeastNights)});
    }
    if (lost > 0) {
      candidate_.doubts.push_back(
          {kRegression, live.benchmark->name,
           "no value for " + render::counted(lost, "figure") + " that the result before had"});
    }
  }

  Candidate& candidate_;
  Catalogue& catalogue_;
  std::map<const LiveTrack*, Trouble> troubles_;
  std::map<const LiveTrack*, std::string> suspects_;
};

}  // namespace

void find_regressions(std::span<Candidate> candidates, Catalogue& catalogue, double budget) {
  PeerPools peers;
  std::vector<std::vector<Series>> all(candidates.size());
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    for (LiveTrack& live : candidates[i].tracks) {
      auto& pools = peers.of(live);
      live.spreads.resize(live.newest().values.size());
      for (std::size_t column = 0; column < live.spreads.size(); ++column) {
        const Series& series = all[i].emplace_back(study(live, column, catalogue));
        pools[series.info->id].add(series.variance);
      }
    }
  }
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    DeviceJudge(candidates[i], catalogue)
        .judge(all[i], pooled_variances(all[i], peers, catalogue), budget);
  }
}

}  // namespace clbench::analysis
