#include "client/history/descriptions.h"

#include <algorithm>

#include "client/history/packing.h"
#include "common/model/version.h"

namespace clbench::history {

v1::Report run_header(Database& database, RowId run, std::string_view stored) {
  if (auto header = unsealed<v1::Report>(stored)) return std::move(*header);
  Rows row = database.query("SELECT name, started_at FROM runs WHERE id = ?", run);
  require_intact(row.next());
  report_damage(database, "the command line of run " + row.text(0) + " is left out");
  v1::Report header;
  header.set_schema_version(kSchemaVersion);
  header.set_run_id(row.text(0));
  *header.mutable_started_at() = to_timestamp(row.time(1));
  return header;
}

v1::Host visit_description(Database& database, RowId run, RowId host, std::string_view stored) {
  if (auto visit = unsealed<v1::Host>(stored)) return std::move(*visit);
  Rows row = database.query(
      "SELECT hosts.name, address, runs.name FROM hosts, runs WHERE hosts.id = ? AND runs.id = ?",
      host, run);
  require_intact(row.next());
  report_damage(database, "the status and labels of " + row.text(0) + " in run " + row.text(2) +
                              " are left out");
  v1::Host visit;
  visit.set_name(row.text(0));
  visit.set_address(row.text(1));
  for (Rows device = database.query(
           "SELECT id, description FROM devices WHERE host = ? AND EXISTS "
           "(SELECT 1 FROM results WHERE run = ? AND device = devices.id) ORDER BY id",
           host, run);
       device.next();) {
    *visit.add_devices() = device_description(database, device.integer(0), device.bytes(1));
  }
  const bool measured = !visit.devices().empty();
  visit.set_status(measured ? v1::STATUS_OK : v1::STATUS_FAILED);
  *(measured ? visit.add_notes() : visit.mutable_error()) =
      "the stored description of the host is damaged";
  return visit;
}

v1::Device device_description(Database& database, RowId device, std::string_view stored) {
  if (auto description = unsealed<v1::Device>(stored)) return std::move(*description);
  Rows row = database.query(
      "SELECT hosts.name, devices.name, visits.description FROM devices "
      "JOIN hosts ON hosts.id = devices.host "
      "LEFT JOIN visits ON visits.host = hosts.id AND time = last_seen WHERE devices.id = ?",
      device);
  require_intact(row.next());
  report_damage(database, "the description of " + row.text(0) + " " + row.text(1) +
                              " is taken from its last run");
  const v1::Host visit = unsealed<v1::Host>(row.bytes(2)).value_or(v1::Host());
  const auto listed = std::ranges::find(visit.devices(), row.bytes(1), &v1::Device::id);
  if (listed != visit.devices().end()) return *listed;
  v1::Device bare;
  bare.set_id(row.text(1));
  return bare;
}

}  // namespace clbench::history
