#include "client/history/schema.h"

#include <fmt/format.h>

#include <array>
#include <boost/algorithm/string/replace.hpp>

#include "common/text/errors.h"

namespace clbench::history {
namespace {

// "clbn"
constexpr std::int64_t kApplicationId = 0x636c626e;

// Times are nanoseconds since 1970. packing.h describes the blobs of results.
constexpr std::string_view kVersion1 = R"(
CREATE TABLE state (revision INTEGER NOT NULL);
INSERT INTO state VALUES (abs(random() / 4));

CREATE TABLE runs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL UNIQUE,
  started_at INTEGER NOT NULL,
  implied INTEGER NOT NULL,
  remeasure INTEGER NOT NULL,
  pin INTEGER NOT NULL DEFAULT 0,  -- not zero for a baseline; the highest counts first
  header BLOB NOT NULL             -- a Report without hosts
);
CREATE INDEX runs_by_time ON runs (started_at);

CREATE TABLE hosts (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, address TEXT NOT NULL);

CREATE TABLE devices (
  id INTEGER PRIMARY KEY,
  host INTEGER NOT NULL REFERENCES hosts,
  name TEXT NOT NULL,
  first_seen INTEGER NOT NULL,
  last_seen INTEGER NOT NULL,
  description BLOB NOT NULL,       -- the newest Device, without results
  UNIQUE (host, name)
);

-- One host in one run.
CREATE TABLE visits (
  run INTEGER NOT NULL REFERENCES runs,
  host INTEGER NOT NULL REFERENCES hosts,
  time INTEGER NOT NULL,
  position INTEGER NOT NULL,
  scope INTEGER NOT NULL,
  selectors TEXT NOT NULL,         -- a line each, if known; an empty line is every device
  failed INTEGER NOT NULL,
  devices INTEGER NOT NULL,
  results INTEGER NOT NULL,
  description BLOB NOT NULL,       -- a Host and its devices, without results
  UNIQUE (run, host)
);
CREATE INDEX visits_by_host ON visits (host, time);

-- Layouts and conditions, each stored once. A row never changes or goes away.
CREATE TABLE shapes (id INTEGER PRIMARY KEY, digest INTEGER NOT NULL, content BLOB NOT NULL);
CREATE INDEX shapes_by_digest ON shapes (digest);

-- One benchmark on one device: all that a check reads.
CREATE TABLE results (
  id INTEGER PRIMARY KEY,
  run INTEGER NOT NULL REFERENCES runs,
  device INTEGER NOT NULL REFERENCES devices,
  benchmark TEXT NOT NULL,
  time INTEGER NOT NULL,           -- measured_at, unless the agent's clock was wrong
  measured_at INTEGER NOT NULL,
  profile INTEGER NOT NULL,
  method INTEGER NOT NULL,
  status INTEGER NOT NULL,
  flags INTEGER NOT NULL,
  layout INTEGER NOT NULL REFERENCES shapes,
  conditions INTEGER NOT NULL REFERENCES shapes,
  figures BLOB NOT NULL,
  UNIQUE (run, device, benchmark, measured_at)
);
CREATE INDEX results_by_device
  ON results (device, benchmark, time, run, profile, method, status, flags, layout);

-- The rest of each result, apart so that a check does not page through it.
CREATE TABLE details (
  id INTEGER PRIMARY KEY REFERENCES results,
  intervals BLOB NOT NULL,
  rest BLOB NOT NULL
);

CREATE TABLE open_alerts (id TEXT PRIMARY KEY, content BLOB NOT NULL);
CREATE TABLE acceptances (id TEXT PRIMARY KEY, content BLOB NOT NULL);
)";

constexpr std::string_view kVersion2 = R"(
CREATE TABLE retired_hosts (host INTEGER PRIMARY KEY, since INTEGER NOT NULL);
-- A report under this name that began before `until` is the host's.
CREATE TABLE former_names (name TEXT NOT NULL COLLATE NOCASE, host INTEGER NOT NULL,
                           until INTEGER NOT NULL);

-- See alert_state.h. `checks` has a 0 once the newest results are checked, and a 1 if earlier were.
CREATE TABLE next_alerts (id TEXT PRIMARY KEY, open INTEGER NOT NULL, content BLOB NOT NULL);
CREATE TABLE checks (earlier INTEGER PRIMARY KEY);

-- A target is the SHA-256 of what --notify named, since that may hold a secret.
CREATE TABLE told (target TEXT NOT NULL, id TEXT NOT NULL, content BLOB NOT NULL,
                   PRIMARY KEY (target, id));
CREATE TABLE outbox (id INTEGER PRIMARY KEY, target TEXT NOT NULL, content BLOB NOT NULL);
)";

constexpr std::array kMigrations = {kVersion1, kVersion2};

}  // namespace

Migrations migrations() { return kMigrations; }

std::size_t schema_version(Database& database, Migrations steps) {
  // One statement, so that the three agree even while another process creates the tables.
  Rows row = database.query(
      "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master) "
      "FROM pragma_user_version, pragma_application_id");
  row.next();
  const std::int64_t version = row.integer(0);
  if (version == 0 && row.integer(2) == 0) return 0;
  if (version <= 0 || row.integer(1) != kApplicationId) {
    throw UsageError(
        fmt::format("{} is a database, but not a clbench history; name another with --db",
                    database.path().string()));
  }
  if (version > std::ssize(steps)) {
    throw UsageError(fmt::format(
        "the history {} is from a newer clbench (schema version {}; this release knows up to {}) "
        "and was left untouched; upgrade clbench, or name another file with --db",
        database.path().string(), version, steps.size()));
  }
  return version;
}

void stand_in_for_new_tables(Database& database, std::size_t version) {
  if (version == kMigrations.size()) return;
  database.make_provisional();
  for (const std::string_view step : migrations().subspan(version)) {
    database.execute(
        boost::replace_all_copy(std::string(step), "CREATE TABLE", "CREATE TEMP TABLE"));
  }
}

void migrate(Database& database, Migrations steps) {
  if (schema_version(database, steps) == steps.size()) return;
  Transaction transaction(database, Transaction::Kind::kWrite);
  // Asked again under the lock, since another process may have been quicker.
  for (const std::string_view step : steps.subspan(schema_version(database, steps))) {
    database.execute(std::string(step));
  }
  database.execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                               kApplicationId, steps.size()));
  transaction.commit();
}

}  // namespace clbench::history
