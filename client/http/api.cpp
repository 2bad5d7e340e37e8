#include "client/http/api.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/json/serialize.hpp>
#include <functional>

#include "client/analysis/check.h"
#include "common/model/json.h"
#include "common/text/errors.h"

namespace clbench::http::api {
namespace {

// How many are read at a time while a page is filled.
constexpr std::size_t kHostsPerRead = 10;
constexpr std::size_t kPointsPerRead = 100'000;

// `count` items from the query's offset on, of `total`; `longest` is the length of the longest
// list, where several are paged together.
struct Extent {
  std::size_t count = 0;
  std::size_t total = 0;
  std::size_t longest = total;
};

Response paged(const google::protobuf::Message& message, const Target& target, const Query& query,
               const Extent& extent) {
  Response response{Status::kOk, kJson, to_json(message, JsonLayout::kOneLine)};
  response.headers.emplace_back("X-Total-Count", std::to_string(extent.total));
  boost::json::value next;
  const std::size_t end = query.page.offset + extent.count;
  if (extent.count > 0 && end < extent.longest) {
    const std::string reference = with_offset(target, end);
    response.headers.emplace_back("Link", fmt::format("<{}>; rel=\"next\"", reference));
    next = reference;
  }
  // Every message here prints at least its list, so there is a field to follow.
  response.body.pop_back();
  const boost::json::object page{{"offset", query.page.offset},
                                 {"limit", query.page.limit},
                                 {"total", extent.total},
                                 {"next", next}};
  response.body += ",\"page\":" + serialize(page) + "}\n";
  return response;
}

std::size_t count_figures(const v1::Host& host) {
  std::size_t figures = 0;
  for (const v1::Device& device : host.devices()) {
    for (const auto& result : device.benchmarks()) figures += result.measurements_size();
  }
  return figures;
}

std::size_t count_figures(const v1::Series& series) { return series.points_size(); }

// Appends to `items` what `read` gives, `step` at a time, until the page is full.
template <typename Items>
void fill_page(Items& items, history::Page page, std::size_t step,
               const std::function<Items(history::Page)>& read) {
  std::size_t figures = 0;
  while (page.limit > 0) {
    const std::size_t wanted = std::min(step, page.limit);
    Items part = read({page.offset, wanted});
    for (auto& item : part) {
      figures += count_figures(item);
      items.Add(std::move(item));
      if (figures >= kPageFigures) return;
    }
    if (std::cmp_less(part.size(), wanted)) return;
    page = {page.offset + wanted, page.limit - wanted};
  }
}

Response paged_report(const std::function<history::ReportPage(history::Page)>& read,
                      const Target& target, const Query& query) {
  using Hosts = google::protobuf::RepeatedPtrField<v1::Host>;
  history::ReportPage last;
  Hosts hosts;
  fill_page<Hosts>(hosts, query.page, kHostsPerRead, [&](history::Page page) {
    last = read(page);
    return std::move(*last.report.mutable_hosts());
  });
  const std::size_t count = hosts.size();
  *last.report.mutable_hosts() = std::move(hosts);
  return paged(last.report, target, query, {count, last.total_hosts});
}

}  // namespace

Response latest(const history::Store& store, const Target& target, const Query& query) {
  return paged_report([&](history::Page page) { return store.latest(query.filter, page); }, target,
                      query);
}

Response runs(const history::Store& store, const Target& target, const Query& query) {
  const v1::RunList list = store.runs(query.filter, query.page);
  return paged(list, target, query, {static_cast<std::size_t>(list.runs_size()), list.total()});
}

Response run(const history::Store& store, const std::string& name, const Target& target,
             const Query& query) {
  std::string id;
  try {
    id = store.resolve(name);
  } catch (const UsageError& error) {
    return error_response(Status::kNotFound, error.what());
  }
  const auto read = [&](history::Page page) {
    std::optional<history::ReportPage> found = store.run(id, query.filter, page);
    if (!found) throw std::runtime_error("the run was pruned while it was being read");
    return std::move(*found);
  };
  return paged_report(read, target, query);
}

Response series(const history::Store& store, const Target& target, const Query& query) {
  using Series = google::protobuf::RepeatedPtrField<v1::Series>;
  v1::SeriesList list;
  fill_page<Series>(*list.mutable_series(), query.page, kPointsPerRead / query.points,
                    [&](history::Page page) {
                      v1::SeriesList part = store.series(query.filter, page, query.points);
                      list.set_total(part.total());
                      return std::move(*part.mutable_series());
                    });
  return paged(list, target, query, {static_cast<std::size_t>(list.series_size()), list.total()});
}

Response alerts(const v1::CheckReport& check, const Target& target, const Query& query) {
  v1::CheckReport report = analysis::filtered(check, query.filter);
  report.clear_checked();
  Extent extent{query.page.limit, static_cast<std::size_t>(report.alerts_size())};
  const auto cut = [&](auto& list) {
    const std::size_t size = list.size();
    extent.longest = std::max(extent.longest, size);
    const auto at = [&](std::size_t index) { return list.begin() + std::min(index, size); };
    list.erase(at(query.page.offset + query.page.limit), list.end());
    list.erase(list.begin(), at(query.page.offset));
  };
  for (auto* list : {report.mutable_alerts(), report.mutable_inconclusive(), report.mutable_muted(),
                     report.mutable_resolved(), report.mutable_watched()}) {
    cut(*list);
  }
  cut(*report.mutable_blind_spots());
  return paged(report, target, query, extent);
}

}  // namespace clbench::http::api
