#pragma once

#include "client/history/store.h"
#include "client/html/page.h"

namespace clbench::html {

// A month of nights keeps a fleet's file small enough to mail.
inline constexpr std::size_t kFileTrendPoints = 31;

// Trends read from `store`, which must outlive the result. For one thread.
TrendSource trends_from(const history::Store& store, std::size_t points = kFileTrendPoints);

}  // namespace clbench::html
