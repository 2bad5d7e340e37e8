#include "client/compare/movement.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "client/compare/spread.h"
#include "common/text/text.h"

namespace clbench::compare {
namespace {

using Words = std::vector<std::string>;

void add_difference(Words& words, const std::string& what, const std::string& before,
                    const std::string& after) {
  if (before != after && !before.empty() && !after.empty())
    words.push_back(what + " " + before + " -> " + after);
}

Words host_changes(const v1::Host& before, const v1::Host& after) {
  Words words;
  add_difference(words, "system", before.distribution(), after.distribution());
  add_difference(words, "clbench agent", before.agent_version(), after.agent_version());
  // An agent that tells no distribution tells no variables either.
  if (before.distribution().empty() != after.distribution().empty()) return words;
  Labels all = sorted(before.opencl_environment());
  all.merge(sorted(after.opencl_environment()));
  for (const auto& variable : all) {
    const auto value = [&](const v1::Host& host) {
      const auto found = host.opencl_environment().find(variable.first);
      return found == host.opencl_environment().end() ? "unset" : "'" + found->second + "'";
    };
    add_difference(words, variable.first, value(before), value(after));
  }
  return words;
}

// What tells one card from another is left out, so that devices with one cause share its words.
Words condition_changes(const history::Track& before, const history::Track& after, bool same_host) {
  Words words;
  if (!same_host) words.emplace_back("compared with another host's device");
  for (const history::Change& change :
       history::changes_between(*before.samples[0].conditions, *after.samples[0].conditions)) {
    const bool is_card = change.kind == history::Change::kCard;
    if (!same_host && (is_card || change.kind == history::Change::kPlacement)) continue;
    words.push_back(is_card && change.text.starts_with("card swapped, uuid") ? "card swapped"
                                                                             : change.text);
  }
  add_difference(words, "profile", profile_name(before.profile), profile_name(after.profile));
  return words;
}

const history::BenchmarkRecord* find_record(const history::DeviceRecord& device,
                                            const std::string& benchmark) {
  const auto found =
      std::ranges::find(device.benchmarks, benchmark, &history::BenchmarkRecord::name);
  return found == device.benchmarks.end() ? nullptr : &*found;
}

// The figure's position among the pair's changes, if its intervals, where it has any, tell the two
// sides apart.
std::optional<int> clear_change(const DeviceComparison& devices, const std::string& benchmark,
                                const history::Column& column) {
  const auto& changes = devices.pair.changes();
  const auto found = std::ranges::find_if(changes, [&](const v1::Change& change) {
    return change.benchmark() == benchmark && change.metric() == column.metric &&
           change.clock() == column.clock && sorted(change.labels()) == column.labels;
  });
  if (found == changes.end()) return std::nullopt;
  const auto position = static_cast<int>(found - changes.begin());
  const std::optional<Obstacle>& obstacle = devices.obstacles[position];
  const bool clear = obstacle ? obstacle->kind == Obstacle::kNoInterval
                              : found->verdict() != v1::VERDICT_CANNOT_TELL;
  return clear ? std::optional(position) : std::nullopt;
}

class MovementFinder {
 public:
  MovementFinder(const std::vector<Input>& inputs, const Comparison& comparison,
                 const history::Evidence& past)
      : comparison_(comparison), movements_(comparison.pairs.size()) {
    for (const history::HostRecord& host : past.hosts) {
      for (const history::DeviceRecord& record : host.devices)
        past_[{to_lower(host.host.name()), record.device.id()}] = &record;
    }
    results_.reserve(inputs.size());
    for (const Input& input : inputs) {
      const history::Evidence& own = results_.emplace_back(history::evidence_of(input.report, {}));
      for (int host = 0; host < input.report.hosts_size(); ++host) {
        const auto& devices = input.report.hosts(host).devices();
        for (int i = 0; i < devices.size(); ++i)
          records_[&devices[i]] = &own.hosts[host].devices[i];
      }
    }
  }

  std::vector<Movement> find() {
    for (std::size_t pair = 0; pair < movements_.size(); ++pair) observe(pair);
    for (const auto& [figure, observations] : observations_) judge(observations);
    for (Movement& movement : movements_) {
      std::ranges::sort(movement.moves, {}, &Move::change);
      const auto repeats = std::ranges::unique(movement.moves, {}, &Move::change);
      movement.moves.erase(repeats.begin(), repeats.end());
      std::ranges::sort(movement.causes);
    }
    return std::move(movements_);
  }

 private:
  // One signal of one pair.
  struct Observation {
    std::size_t pair = 0;
    const std::string* benchmark = nullptr;
    const history::Sample* before = nullptr;
    const history::Sample* after = nullptr;
    Words causes;
    analysis::Signal signal;
    std::optional<double> swing;
    double shift = 0;
  };

  const history::Track* past_of(const HostedDevice& device, const std::string& benchmark,
                                const history::Track& like) const {
    const auto found = past_.find({to_lower(device.host->name()), device.device->id()});
    if (found == past_.end() ||
        !history::is_same_model(found->second->device.name(), device.device->name()))
      return nullptr;
    const history::BenchmarkRecord* record = find_record(*found->second, benchmark);
    if (record == nullptr) return nullptr;
    const auto track = std::ranges::find(record->tracks, like.profile, &history::Track::profile);
    return track == record->tracks.end() || track->method != like.method ? nullptr : &*track;
  }

  void observe(std::size_t pair) {
    const DeviceComparison& devices = comparison_.pairs[pair];
    const bool same_host =
        is_same_host(devices.baseline.host->name(), devices.candidate.host->name());
    const Words of_host = host_changes(*devices.baseline.host, *devices.candidate.host);
    Words& context = movements_[pair].context = of_host;
    for (const history::BenchmarkRecord& now : records_.at(devices.candidate.device)->benchmarks) {
      const auto* then = find_record(*records_.at(devices.baseline.device), now.name);
      if (then == nullptr) continue;
      const history::Track& before = then->tracks[0];
      const history::Track& after = now.tracks[0];
      Words causes = condition_changes(before, after, same_host);
      for (const std::string& cause : causes) add_once(context, cause);
      causes.insert(causes.end(), of_host.begin(), of_host.end());
      if (before.method != after.method) continue;
      observe({pair, &now.name, before.samples.data(), after.samples.data(), causes},
              past_of(devices.candidate, now.name, after));
    }
  }

  void observe(const Observation& benchmark, const history::Track* past) {
    const DeviceComparison& devices = comparison_.pairs[benchmark.pair];
    const auto time_of = [&](const HostedDevice& side) {
      return to_time(find_result(*side.device, *benchmark.benchmark)->measured_at());
    };
    const Time later = std::max(time_of(devices.baseline), time_of(devices.candidate));
    // Profiles pick their headlines at different sizes, so either side's may be the common ones.
    std::set<std::string> seen;
    for (const history::Sample* side : {benchmark.after, benchmark.before}) {
      for (const analysis::Signal& signal : lookup_.signals(*side->layout)) {
        const history::Column& first = *signal.members[0].column;
        const bool is_family = signal.kind == analysis::FigureKind::kFamily;
        const std::string key = is_family ? first.metric : first.key();
        if (!seen.insert(key).second) continue;
        Observation one = benchmark;
        one.signal = signal;
        if (past != nullptr) one.swing = own_swing(one.signal, *past, later, lookup_);
        one.shift = shift_of(one.signal, *one.before, *one.after, lookup_);
        if (std::isnan(one.shift)) continue;
        observations_[{devices.input, devices.candidate.device->name(), *one.benchmark, key}]
            .push_back(std::move(one));
      }
    }
  }

  // One signal on the devices of one model.
  void judge(const std::vector<Observation>& observations) {
    const auto peers = peer_swing(collect(observations, &Observation::shift));
    const auto least = [&](const Observation& one, Support support) {
      return least_shift(one.signal.kind, one.swing.value_or(peers.value_or(0)), support);
    };
    struct Company {
      std::size_t size = 0;
      // Those that got worse, then better.
      std::array<std::size_t, 2> moved{};
    };
    std::map<Words, Company> companies;
    for (const Observation& one : observations) {
      Company& company = companies[one.causes];
      ++company.size;
      if (std::abs(one.shift) >= least(one, Support::kCause))
        ++company.moved.at(one.shift > 0 ? 1 : 0);
    }
    for (const Observation& one : observations) {
      const Company& company = companies[one.causes];
      const bool most = 2 * company.moved.at(one.shift > 0 ? 1 : 0) > company.size;
      const Support support = one.causes.empty() ? Support::kNone
                              : most             ? Support::kCompany
                                                 : Support::kCause;
      record(one,
             one.swing ? Basis::kHistory
             : peers   ? Basis::kPeers
                       : Basis::kIntervals,
             least(one, support));
    }
  }

  void record(const Observation& one, Basis basis, double least) {
    Movement& movement = movements_[one.pair];
    if (movement.basis == Basis::kNotJudged || basis < movement.basis) movement.basis = basis;
    if (std::abs(one.shift) < least) return;
    const bool better = one.shift > 0;
    for (const analysis::Signal::Member& member : one.signal.members) {
      const double shift = lookup_.score(*one.after, member) - lookup_.score(*one.before, member);
      if (std::isnan(shift) || (better ? shift : -shift) < least) continue;
      if (const auto change =
              clear_change(comparison_.pairs[one.pair], *one.benchmark, *member.column)) {
        movement.moves.push_back({*change, better});
        for (const std::string& cause : one.causes) add_once(movement.causes, cause);
      }
    }
  }

  const Comparison& comparison_;
  std::vector<Movement> movements_;
  // Each input as a history of one night.
  std::vector<history::Evidence> results_;
  std::map<const v1::Device*, const history::DeviceRecord*> records_;
  // By host and id.
  std::map<std::pair<std::string, std::string>, const history::DeviceRecord*> past_;
  analysis::SeriesIndex lookup_;
  // By input, model, benchmark and signal.
  std::map<std::tuple<std::size_t, std::string, std::string, std::string>, std::vector<Observation>>
      observations_;
};

}  // namespace

std::vector<Movement> find_movements(const std::vector<Input>& inputs, const Comparison& comparison,
                                     const history::Evidence& past) {
  return MovementFinder(inputs, comparison, past).find();
}

}  // namespace clbench::compare
