#include "tests/scale/alerts/recording.h"

#include <fmt/format.h>

#include <set>

#include "client/analysis/check.h"
#include "client/render/alerts.h"
#include "common/model/json.h"
#include "common/os/files.h"
#include "common/text/text.h"
#include "tests/scale/alerts/model.h"
#include "tests/support/process.h"

namespace clbench::simulation {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kSuffix = ".jsonl.xz";

void plant(v1::Device& device, int host, int night) {
  const bool narrow = host == 7 && night >= 27;
  const bool upgraded = host >= 11 && host <= 14 && night >= 25;
  for (v1::BenchmarkResult& result : *device.mutable_benchmarks()) {
    if (narrow) result.mutable_context()->mutable_link()->set_width(8);
    if (upgraded) result.mutable_context()->set_driver_version("590.44.01");
    for (v1::Measurement& figure : *result.mutable_measurements()) {
      if (narrow && crosses_the_link(result.name(), figure.unit(), sorted(figure.labels())))
        figure.set_value(figure.value() / 2);
      if (upgraded && figure.metric() == "round_trip") figure.set_value(figure.value() * 1.4);
    }
    if (host == 22 && night == 29 && result.name() == "map") {
      result.set_status(v1::STATUS_CRASHED);
      result.clear_measurements();
      result.clear_findings();
    }
  }
}

}  // namespace

std::vector<std::string> recording_names() {
  std::vector<std::string> names;
  for (const fs::path& file : os::list_folder(CLBENCH_RECORDINGS)) {
    if (file.string().ends_with(kSuffix)) names.push_back(file.stem().stem());
  }
  return names;
}

Recording read_recording(const std::string& name) {
  const test::Outcome unpacked = test::run(
      {"xz", "-dc", "--",
       name.ends_with(kSuffix) ? name : fmt::format("{}/{}{}", CLBENCH_RECORDINGS, name, kSuffix)});
  if (unpacked.status != 0) throw std::runtime_error(unpacked.err);
  Recording recording;
  for (const std::string& line : split(trim(unpacked.out), '\n')) {
    v1::Report report;
    from_json(line, report);
    recording.push_back(report.hosts().at(0).devices().at(0));
  }
  return recording;
}

Time night_time(int night) { return std::chrono::sys_days(2025y / 1 / 1) + night * 24h + 2h; }

v1::Report night_report(int night, const std::vector<std::vector<v1::Device>>& hosts) {
  v1::Report report;
  report.set_schema_version(1);
  report.set_run_id(fmt::format("night-{}", night));
  *report.mutable_started_at() = to_timestamp(night_time(night));
  for (const std::vector<v1::Device>& devices : hosts) {
    v1::Host& host = *report.add_hosts();
    host.set_name(fmt::format("lab-{:02}", report.hosts_size()));
    host.set_status(devices.empty() ? v1::STATUS_UNREACHABLE : v1::STATUS_OK);
    for (const v1::Device& device : devices) {
      v1::Device& copy = *host.add_devices() = device;
      copy.set_pci_address(fmt::format("0000:{:02x}:00.0", host.devices_size()));
      copy.set_id("nvidia-" + copy.pci_address());
      copy.set_uuid(host.name() + copy.id());
      for (v1::BenchmarkResult& result : *copy.mutable_benchmarks()) {
        result.set_run_id(report.run_id());
        *result.mutable_measured_at() = report.started_at();
      }
    }
  }
  return report;
}

v1::CheckReport check_after(history::Store& store, int night) {
  v1::CheckReport report =
      render::check_report(analysis::check(store, {.now = night_time(night) + 6h}));
  store.update_alerts(report);
  return report;
}

std::vector<v1::Alert> replay(const Recording& recording) {
  const test::TempFolder folder;
  history::Store store(folder / "history.db", history::Access::kWrite);
  std::vector<v1::Alert> raised;
  for (int night = 0; night < std::ssize(recording); ++night) {
    store.import(night_report(night, {{recording[night]}}));
    const v1::CheckReport report = check_after(store, night);
    for (const v1::Alert& alert : report.alerts()) {
      if (std::ranges::count(raised, alert.id(), &v1::Alert::id) == 0) raised.push_back(alert);
    }
  }
  return raised;
}

v1::CheckReport check_planted_lab(const Recording& recording, std::uint64_t seed) {
  constexpr int kNights = 30;
  Random random(seed);
  const test::TempFolder folder;
  history::Store store(folder / "history.db", history::Access::kWrite);
  for (int night = 0; night < kNights; ++night) {
    std::vector<std::vector<v1::Device>> hosts(24);
    for (int host = 1; host <= std::ssize(hosts); ++host) {
      const int cards = host == 19 && night >= 28 ? 0 : host <= 4 ? 2 : 1;
      for (int card = 0; card < cards; ++card)
        plant(hosts[host - 1].emplace_back(recording[random.below(recording.size())]), host, night);
    }
    store.import(night_report(night, hosts));
  }
  return check_after(store, kNights - 1);
}

bool has_just_the_planted_faults(const v1::CheckReport& report) {
  std::multiset<std::string> found;
  for (const v1::Alert& alert : report.alerts()) {
    std::vector<std::string> parts;
    for (const v1::Subject& each : alert.affected())
      parts.push_back(each.host() + " " + each.benchmark());
    std::ranges::sort(parts);
    found.insert(alert.kind() + ": " + join(parts, ", "));
  }
  return found == std::multiset<std::string>{
                      "missing: lab-19 ", "failed: lab-22 map", "regression: lab-07 transfer",
                      "regression: lab-11 launch, lab-12 launch, lab-13 launch, lab-14 launch"};
}

}  // namespace clbench::simulation
