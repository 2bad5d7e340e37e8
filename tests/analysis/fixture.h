// A simulated lab's history, and its check.
#pragma once

#include <gmock/gmock.h>

#include "client/analysis/check.h"
#include "client/render/alerts.h"
#include "tests/history/nights.h"
#include "tests/support/process.h"

namespace clbench::analysis {

using namespace std::chrono_literals;
using test::device_of;
using test::Edit;
using test::launch_of;
using test::scale;
using test::transfer_of;
using test::transfers_at;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

using Alerts = google::protobuf::RepeatedPtrField<v1::Alert>;

// "regression lab-1 gpu-0 transfer" for each, without the parts that it lacks.
inline std::vector<std::string> subjects(const Alerts& alerts) {
  std::vector<std::string> lines;
  for (const v1::Alert& alert : alerts) {
    std::string& line = lines.emplace_back(alert.kind());
    for (const std::string& part : {alert.host(), alert.device_id(), alert.benchmark()}) {
      if (!part.empty()) line += " " + part;
    }
  }
  return lines;
}

inline void take_down(v1::Report& report, int host) {
  report.mutable_hosts(host)->clear_devices();
  report.mutable_hosts(host)->set_status(v1::STATUS_UNREACHABLE);
  report.mutable_hosts(host)->set_error("connection refused");
}

inline void first_host_down(v1::Report& report) { take_down(report, 0); }

inline void launch_crashes(v1::Report& report) {
  launch_of(report).set_status(v1::STATUS_CRASHED);
  launch_of(report).set_error("in clFinish");
  launch_of(report).clear_measurements();
}

inline void narrow_link(v1::Report& report) {
  scale(transfer_of(report), 0.5);
  for (v1::BenchmarkResult& result : *device_of(report).mutable_benchmarks()) {
    result.mutable_context()->mutable_link()->set_width(8);
  }
}

inline constexpr const char* kSlowTransfer = "regression lab-1 gpu-0 transfer";

class Check : public testing::Test {
 protected:
  // Adds nights to the history.
  void pass(int nights, const Edit& edit = {}) {
    for (int i = 0; i < nights; ++i) {
      v1::Report next = lab.report(night++);
      if (edit) edit(next);
      store.import(next);
    }
  }

  void use_inventory(const std::string& text) {
    inventory = parse_inventory(text, "lab.toml");
    options.inventory = &inventory;
  }

  // Checks on the morning after the last night, and remembers the alerts as the command does.
  std::vector<std::string> alerts() {
    options.now = lab.time(night - 1) + 6h;
    report = render::check_report(check(store, options));
    store.update_alerts(report);
    return subjects(report.alerts());
  }

  std::string message() const { return report.alerts().empty() ? "" : report.alerts(0).message(); }

  std::string text(std::size_t most = render::kBriefEntries) const {
    return render::document_text(render::check_summary(report, most), {.width = 1000});
  }

  test::Nights lab;
  int night = 0;
  test::TempFolder folder;
  history::Store store{folder / "history.db", history::Access::kWrite};
  Inventory inventory;
  CheckOptions options;
  v1::CheckReport report;
};

}  // namespace clbench::analysis
