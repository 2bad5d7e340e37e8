// What the served page fetches.
#include "client/html/detail.h"
#include "client/html/page.h"
#include "client/http/site.h"
#include "common/text/text.h"

namespace clbench::http {
namespace {

constexpr std::size_t kServedTrendPoints = 120;

std::string value_of(const Target& target, const std::string& name) {
  for (const auto& [key, value] : target.parameters) {
    if (key == name) return value;
  }
  return "";
}

}  // namespace

std::string Site::summary(const Query& query) {
  if (!query.filtered) return snapshot()->summary;
  const Overview part = narrow(snapshot()->overview, open(), query.filter);
  return html::summary_json(part.report, &part.check, part.figures);
}

Response Site::device(const Target& target) {
  const auto whole = snapshot();
  const history::Store store = open();
  const html::PageExtras extras{&whole->overview.check,
                                html::trends_from(store, kServedTrendPoints)};
  // The page knows names only as they are shown, which is cleaned.
  for (const v1::Host& known : whole->overview.report.hosts()) {
    if (clean_text(known.name()) != value_of(target, "host")) continue;
    const v1::Report report = store.latest({.hosts = {known.name()}}).report;
    for (const v1::Host& host : report.hosts()) {
      for (const v1::Device& device : host.devices()) {
        if (clean_text(device.id()) != value_of(target, "device")) continue;
        return {Status::kOk, kJson, html::device_document(host, device, extras)};
      }
    }
  }
  return error_response(Status::kNotFound, "the history has no such host and device");
}

}  // namespace clbench::http
