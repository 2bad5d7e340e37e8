#include "tests/scale/alerts/simulation.h"

#include <algorithm>
#include <cmath>

#include "client/analysis/check.h"
#include "client/analysis/losses.h"
#include "client/analysis/suspects.h"
#include "client/history/packing.h"
#include "client/render/alerts.h"

namespace clbench::simulation {
namespace {

using namespace std::chrono_literals;

// As many as a check reads.
constexpr int kNights = history::kRecentResults + history::kAnchorResults;
// Standard deviations, in logarithms, of the factors that make no two devices the same.
constexpr double kSpreadScatter = 0.2;
constexpr double kLevelScatter = 0.02;
// The shares of a series' variance. Only the last is drawn afresh by a second measurement.
constexpr double kSharedDrift = 0.1;
constexpr double kOwnDrift = 0.1;
constexpr double kSharedNight = 0.2;
constexpr double kOwnNight = 0.4;
constexpr double kSingleRun = 0.2;
// What is left of a drift after one night.
constexpr double kDriftMemory = 0.9;
// The chance that a host's measurement, or its whole night, is disturbed.
constexpr double kDisturbed = 0.01;

// The history in memory, a device to a host, and the steps that `nightly` takes on it.
class Fleet {
 public:
  // Gives a benchmark's values on a device, for the night's first measurement or its second.
  using Measure = std::function<std::vector<float>(std::size_t, std::size_t, bool)>;

  Fleet(std::vector<Benchmark> run, std::size_t devices) : run_(std::move(run)) {
    for (std::size_t i = 0; i < devices; ++i) {
      history::HostRecord& host = evidence_.hosts.emplace_back();
      host.host.set_name(std::to_string(i));
      history::DeviceRecord& device = host.devices.emplace_back();
      device.device.set_id("gpu");
      for (const Benchmark& each : run_) device.benchmarks.push_back({each.name, {{}}});
    }
  }

  void record(const Measure& measure) {
    evidence_.newest = night_time(night_++);
    for (std::size_t device = 0; device < evidence_.hosts.size(); ++device) {
      history::HostRecord& host = evidence_.hosts[device];
      host.last_seen = host.last_round = host.devices[0].last_seen = evidence_.newest;
      for (std::size_t which = 0; which < run_.size(); ++which) add(measure, device, which, false);
    }
  }

  void upgrade() {
    history::Conditions next = *conditions_;
    next.driver += ".1";
    conditions_ = std::make_shared<history::Conditions>(std::move(next));
  }

  v1::CheckReport nightly(const Measure& measure) {
    record(measure);
    v1::CheckReport report = check();
    const auto suspects = analysis::find_suspects(report, evidence_.open_alerts);
    evidence_.newest += 10min;
    for (const auto& [host, suspect] : suspects) {
      for (std::size_t which = 0; which < run_.size(); ++which) {
        if (suspect.benchmarks.contains(run_[which].name))
          add(measure, std::stoul(host), which, true);
      }
    }
    if (!suspects.empty()) report = check();
    evidence_.open_alerts = {report.alerts().begin(), report.alerts().end()};
    evidence_.was_checked = true;
    return report;
  }

 private:
  v1::CheckReport check() const {
    return render::check_report(analysis::judge(evidence_, {.now = evidence_.newest}));
  }

  void add(const Measure& measure, std::size_t device, std::size_t which, bool again) {
    history::BenchmarkRecord& benchmark = evidence_.hosts[device].devices[0].benchmarks[which];
    benchmark.last_tried = evidence_.newest;
    benchmark.tracks[0].samples.push_back({evidence_.newest, 2 * night_ + (again ? 1 : 0), again,
                                           run_[which].layout, conditions_,
                                           measure(device, which, again)});
  }

  std::vector<Benchmark> run_;
  history::Evidence evidence_;
  int night_ = 0;
  std::shared_ptr<const history::Conditions> conditions_ = std::make_shared<history::Conditions>(
      history::Conditions{.model = "Simulated GPU", .driver = "1"});
};

class NoisyDevice {
 public:
  NoisyDevice(std::vector<Benchmark> run, int dof, Random& random)
      : run_(std::move(run)), dof_(dof), random_(random) {
    const double noisiness = std::exp(kSpreadScatter * random.normal());
    for (Benchmark& benchmark : run_) {
      for (double& spread : benchmark.spreads)
        spread *= noisiness * std::exp(kSpreadScatter * random.normal());
      for (double& value : benchmark.values) value *= std::exp(kLevelScatter * random.normal());
      // The last is the benchmark's own.
      drifts_.emplace_back(benchmark.values.size() + 1);
      for (double& drift : drifts_.back()) drift = random.normal();
    }
    tonight_ = drifts_;
  }

  void begin_night() {
    // A neighbour that stays all night takes up to 15% from what depends on the host.
    const double neighbour = random_.uniform() < kDisturbed ? 0.15 * random_.uniform() : 0;
    for (double& loss : passing_)
      loss = random_.uniform() < kDisturbed ? -std::log(0.3 + 0.6 * random_.uniform()) : 0;
    for (std::size_t which = 0; which < run_.size(); ++which) {
      for (double& drift : drifts_[which])
        drift =
            kDriftMemory * drift + std::sqrt(1 - kDriftMemory * kDriftMemory) * random_.normal();
      const double shared = std::sqrt(kSharedDrift) * drifts_[which].back() + noise(kSharedNight);
      const Benchmark& benchmark = run_[which];
      for (std::size_t i = 0; i < benchmark.values.size(); ++i) {
        const history::Column& column = (*benchmark.layout)[i];
        const bool on_device = benchmark.name == "compute" || benchmark.name == "memory" ||
                               column.labels.contains("local_size");
        tonight_[which][i] =
            benchmark.spreads[i] *
                (shared + std::sqrt(kOwnDrift) * drifts_[which][i] + noise(kOwnNight)) +
            (on_device ? 0 : neighbour);
      }
    }
  }

  std::vector<float> measure(std::size_t which, bool again) {
    const Benchmark& benchmark = run_[which];
    std::vector<float> values;
    for (std::size_t i = 0; i < benchmark.values.size(); ++i) {
      const double loss =
          tonight_[which][i] + benchmark.spreads[i] * noise(kSingleRun) + passing_[again ? 1 : 0];
      values.push_back(
          static_cast<float>(worsened((*benchmark.layout)[i], benchmark.values[i], loss)));
    }
    return values;
  }

 private:
  double noise(double share) { return std::sqrt(share) * random_.heavy_tailed(dof_); }

  std::vector<Benchmark> run_;
  int dof_;
  Random& random_;
  std::vector<std::vector<double>> drifts_;
  std::vector<std::vector<double>> tonight_;
  // What each of tonight's two measurements loses in every figure.
  std::array<double, 2> passing_{};
};

}  // namespace

Tally false_alerts(const std::vector<Benchmark>& run, const Scenario& scenario) {
  Random random(scenario.seed);
  Tally tally;
  while (tally.out_of < scenario.device_nights) {
    std::vector<NoisyDevice> devices;
    devices.reserve(scenario.devices);
    for (std::size_t i = 0; i < scenario.devices; ++i)
      devices.emplace_back(run, scenario.dof, random);
    Fleet fleet(run, devices.size());
    for (std::size_t night = 0; night < kNights; ++night) {
      for (NoisyDevice& device : devices) device.begin_night();
      const v1::CheckReport report = fleet.nightly([&](auto device, auto which, bool again) {
        return devices[device].measure(which, again);
      });
      tally.events += std::ranges::count_if(report.alerts(), &v1::Alert::new_);
      if (night >= analysis::kLeastNights) tally.out_of += devices.size();
    }
  }
  return tally;
}

const std::vector<Fault>& faults() {
  using history::Column;
  const auto transfers = [](const std::string& benchmark, const Column& column) {
    return crosses_the_link(benchmark, column.unit, column.labels);
  };
  const auto just = [](const char* metric, const Labels& labels) {
    return [=](const std::string& /*benchmark*/, const Column& column) {
      return column.metric == metric && std::ranges::includes(column.labels, labels);
    };
  };
  const auto keeping = [](double share) { return [share](int /*night*/) { return share; }; };
  static const std::vector<Fault> kFaults = {
      {"transfers 30% down, the first night", transfers, keeping(0.7)},
      {"fp32 5% down, the first night", just("peak", {{"type", "fp32"}}), keeping(0.95)},
      {"the work-item rate 5% down, likewise", just("work_item_rate", {{"local_size", "32"}}),
       keeping(0.95)},
      {"the round trip doubled, likewise", just("round_trip", {}), keeping(0.5)},
      {"transfers 10% down, in 5 nights", transfers, keeping(0.9), 5},
      {"1% less each night, before 20%", transfers, [](int night) { return 1 - 0.01 * night; },
       19}};
  return kFaults;
}

Fault harmless_upgrade() {
  return {"", [](const auto&...) { return true; }, [](int /*night*/) { return 1.0; }, 7, true};
}

Tally detections(const Recording& recording, const Fault& fault, int healthy_nights) {
  std::vector<Benchmark> run;
  for (const v1::BenchmarkResult& result : recording.front().benchmarks())
    run.push_back({result.name(), std::make_shared<history::Layout>(history::to_layout(result))});
  Tally tally{.out_of = recording.size()};
  for (std::size_t first = 0; first < recording.size(); ++first) {
    Fleet fleet(run, 1);
    std::size_t next = first;
    int night = 0;
    const auto measure = [&](std::size_t /*device*/, std::size_t which, bool again) {
      const v1::Device& device = recording[(next + (again ? 1 : 0)) % recording.size()];
      const auto& figures = find_result(device, run[which].name)->measurements();
      std::vector<float> values;
      for (const history::Column& column : *run[which].layout) {
        const bool hit = night > 0 && fault.hits(run[which].name, column);
        values.push_back(
            static_cast<float>(worsened(column, figures.at(static_cast<int>(values.size())).value(),
                                        hit ? -std::log(fault.keeps(night)) : 0)));
      }
      return values;
    };
    for (int i = 0; i < healthy_nights; ++i, ++next) fleet.record(measure);
    if (fault.upgrade) fleet.upgrade();
    bool caught = false;
    for (night = 1; night <= fault.nights_allowed && !caught; ++night, ++next) {
      caught = std::ranges::any_of(fleet.nightly(measure).alerts(), [&](const v1::Alert& alert) {
        return fault.hits(
            alert.benchmark(),
            {.metric = alert.metric(), .labels = sorted(alert.labels()), .unit = alert.unit()});
      });
    }
    tally.events += caught ? 1 : 0;
  }
  return tally;
}

}  // namespace clbench::simulation
