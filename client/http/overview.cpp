#include "client/http/overview.h"

#include <algorithm>

#include "client/render/alerts.h"
#include "common/model/time.h"
#include "common/os/files.h"
#include "common/text/errors.h"
#include "common/text/text.h"
#include "common/transport/x509.h"

namespace clbench::http {
namespace {

// load_identity() would refuse an expired certificate, and would need the private key.
std::optional<Time> client_certificate_expiry(const TlsOptions& options) {
  std::optional<Time> soonest;
  try {
    const auto folder = find_tls_folder(options, Role::kClient);
    if (!folder) return std::nullopt;
    for (const char* file : {kCertificateFile, kAuthorityFile}) {
      const auto chain =
          x509::parse_certificates(os::read_file(*folder / file, x509::kMaxPemBytes));
      if (chain.empty()) continue;
      const Time expiry = x509::summarize(*chain.front()).expires_at;
      soonest = std::min(expiry, soonest.value_or(expiry));
    }
  } catch (const UsageError&) {
    // The dashboard's user need not be allowed into the TLS folder. Then the expiry is unknown.
    return std::nullopt;
  }
  return soonest;
}

}  // namespace

Overview load_overview(const Sources& sources) {
  Overview overview;
  analysis::CheckOptions options{.max_age = sources.max_age};
  Inventory inventory;
  if (!sources.inventory.empty()) {
    inventory = load_inventory(sources.inventory, sources.groups);
    options.inventory = &inventory;
    overview.expected_hosts.emplace();
    for (const InventoryHost& host : inventory.hosts) {
      if (!host.optional && !host.is_muted(options.now))
        overview.expected_hosts->insert(to_lower(host.name));
    }
  }
  const history::Store store(sources.history, history::Access::kRead);
  const analysis::Judgement judgement = analysis::check(store, options);
  overview.check = render::check_report(judgement);
  overview.figures = judgement.figures;
  overview.report = store.latest({.headline_only = true}).report;
  overview.last_successes = store.last_successes();
  const v1::RunList newest = store.runs({}, {.limit = 1});
  if (!newest.runs().empty()) overview.last_run = to_time(newest.runs(0).started_at());
  overview.client_certificate_expiry = client_certificate_expiry(sources.tls);
  return overview;
}

Overview narrow(const Overview& whole, const history::Store& store, history::Filter filter) {
  v1::CheckReport check = analysis::filtered(whole.check, filter);
  if (filter.metric.empty()) filter.headline_only = true;
  return {store.latest(filter).report,
          std::move(check),
          whole.last_successes,
          whole.expected_hosts,
          whole.last_run,
          whole.client_certificate_expiry,
          whole.figures};
}

}  // namespace clbench::http
