// The routes under /api/v1. Each returns one page, as JSON or CSV.
#pragma once

#include <string>

#include "client/history/store.h"
#include "client/http/query.h"
#include "client/http/response.h"

namespace clbench::http::api {

// A page ends early, and says so, once it holds about this many measurements or points. That
// bounds an answer's memory whatever `limit` is.
inline constexpr std::size_t kPageFigures = 50'000;

Response latest(const history::Store& store, const Target& target, const Query& query);
Response runs(const history::Store& store, const Target& target, const Query& query);
// `name` is a run's id, or any other name that Store::resolve() knows.
Response run(const history::Store& store, const std::string& name, const Target& target,
             const Query& query);
Response series(const history::Store& store, const Target& target, const Query& query);
Response alerts(const v1::CheckReport& check, const Target& target, const Query& query);
Response table(const history::Store& store, const Inventory& inventory, Seconds max_age,
               const Target& target, Query query);

}  // namespace clbench::http::api
