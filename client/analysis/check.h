// The judgement: which hosts and devices need a person's attention.
#pragma once

#include <chrono>
#include <string>

#include "clbench/v1/alert.pb.h"
#include "client/analysis/judgement.h"
#include "client/history/store.h"
#include "client/inventory/inventory.h"

namespace clbench::analysis {

inline constexpr std::chrono::days kDefaultMaxAge{7};

struct CheckOptions {
  // Judge the hosts of this run as they stood when it ended. Empty means everything, now.
  std::string run_id;
  Seconds max_age = kDefaultMaxAge;
  Time now = std::chrono::system_clock::now();
  // The hosts to judge, and what is expected of them. Null means every host in the history.
  const Inventory* inventory = nullptr;
};

// Only reads. It takes seconds on a large fleet, so keep the report until Store::revision changes.
Judgement check(const history::Store& store, const CheckOptions& options = {});

// The same on evidence that is at hand.
Judgement judge(const history::Evidence& evidence, const CheckOptions& options);

// What a check would find wrong with the figures if its history held only this report.
std::vector<AlertedFigure> alerted_figures(const v1::Report& report);

// The part of the report that touches what passes the filter. `since` is on `first_seen`.
v1::CheckReport filtered(v1::CheckReport report, const history::Filter& filter);

}  // namespace clbench::analysis
