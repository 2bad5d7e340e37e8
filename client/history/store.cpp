// Opening the history, and its pinned baselines.
#include "client/history/store.h"

#include <fmt/format.h>

#include "client/history/alert_state.h"
#include "client/history/locked_database.h"
#include "client/history/reader.h"
#include "client/history/schema.h"
#include "common/os/system.h"
#include "common/text/errors.h"
#include "common/text/text.h"

namespace clbench::history {
namespace {

// Null if the file has no tables yet.
std::unique_ptr<Database> open_existing(const fs::path& path, Database::Mode mode) {
  auto database = std::make_unique<Database>(path, mode);
  const std::size_t version = schema_version(*database);
  if (version == 0) return nullptr;
  stand_in_for_new_tables(*database, version);
  return database;
}

std::unique_ptr<Database> open_existing(const fs::path& path) {
  using Mode = Database::Mode;
  const auto lacks_log = [&] {
    return !fs::exists(log_path(path)) && Database(path, Mode::kFrozen).uses_log();
  };
  // A copied file comes without its log. One made by this reader might lock the writer out.
  if (!is_writable(path) && lacks_log()) return open_existing(path, Mode::kFrozen);
  try {
    return open_existing(path, Mode::kRead);
  } catch (const StoreError& error) {
    if (!error.out_of_space() || !Database(path, Mode::kFrozen).uses_log()) throw;
    return open_existing(path, lacks_log() ? Mode::kFrozen : Mode::kUnindexed);
  }
}

std::unique_ptr<Database> open_for_reading(const fs::path& path) {
  if (auto database = fs::exists(path) ? open_existing(path) : nullptr) return database;
  auto stand_in = std::make_unique<Database>(path, Database::Mode::kStandIn);
  migrate(*stand_in);
  stand_in->execute("UPDATE state SET revision = 0");
  return stand_in;
}

std::unique_ptr<Database> open_for_writing(const fs::path& path) {
  if (path.has_parent_path()) fs::create_directories(path.parent_path());
  try {
    auto database = std::make_unique<Database>(path, Database::Mode::kWrite);
    schema_version(*database);
    database->adopt(os::is_on_network(path));
    migrate(*database);
    return database;
  } catch (const StoreError& error) {
    if (!error.out_of_space()) throw;
    auto database = open_for_reading(path);
    database->refuse_writes(error.what());
    return database;
  }
}

std::unique_ptr<Database> open(const fs::path& path, Access access) {
  try {
    if (fs::is_directory(path)) {
      throw UsageError(fmt::format("the history {} is a folder; --db takes a file", path.string()));
    }
    return access == Access::kWrite ? open_for_writing(path) : open_for_reading(path);
  } catch (const fs::filesystem_error& error) {
    throw StoreError(
        fmt::format("cannot use the history {}: {}", path.string(), error.code().message()));
  }
}

}  // namespace

fs::path default_path() { return os::state_folder() / "history.db"; }

bool is_writable(const fs::path& path) {
  return !os::write_refusal(path) && !os::write_refusal(fs::absolute(path).parent_path());
}

LockedDatabase::LockedDatabase(const Store& store, Access access)
    : lock_(store.mutex_),
      database_(store.database()),
      transaction_(database_, access == Access::kWrite ? Transaction::Kind::kWrite
                                                       : Transaction::Kind::kRead) {
  // A newer release may have migrated the file since it was opened.
  schema_version(database_);
}

Store::Store(fs::path path, Access access) : path_(std::move(path)), access_(access) {
  try {
    database_ = open(path_, access_);
  } catch (const StoreError& error) {
    if (error.out_of_space()) throw;
    throw UsageError(error.what());
  }
  // An idle reader would keep `prune` out on a full disk.
  if (access_ == Access::kRead) database_.reset();
}

Store::~Store() = default;

Database& Store::database() const {
  if (!database_ || database_->outdated()) {
    database_.reset();
    database_ = open(path_, access_);
  }
  return *database_;
}

std::uint64_t Store::revision() const {
  const auto revision = LockedDatabase(*this, Access::kRead)->integer("SELECT revision FROM state");
  // Whoever watches the revision keeps the store for long, and is idle in between.
  if (const std::scoped_lock lock(mutex_); access_ == Access::kRead) database_.reset();
  return revision.value_or(0);
}

v1::BaselineList Store::baselines() const {
  const LockedDatabase locked(*this, Access::kRead);
  Reader reader(*locked);
  v1::BaselineList list;
  for (Rows row = locked->query("SELECT id FROM runs WHERE pin ORDER BY pin DESC"); row.next();) {
    *list.add_runs() = reader.summary(row.integer(0));
  }
  for (v1::Acceptance& acceptance : read_acceptances(*locked)) {
    *list.add_accepted() = std::move(acceptance);
  }
  return list;
}

void Store::pin(const std::string& run_id) {
  LockedDatabase locked(*this, Access::kWrite);
  if (!locked->integer("SELECT 1 FROM results WHERE run = (SELECT id FROM runs WHERE name = ?) "
                       "AND status = ? AND flags = 0",
                       run_id, v1::STATUS_OK)) {
    throw UsageError(fmt::format(
        "run {} cannot be a baseline: it has no result that is whole, uncontended and not forced",
        clean_text(run_id)));
  }
  locked->change("UPDATE runs SET pin = (SELECT max(pin) + 1 FROM runs) WHERE name = ?", run_id);
  locked.commit();
}

std::size_t Store::unpin(const std::string& id) {
  LockedDatabase locked(*this, Access::kWrite);
  const std::size_t dropped =
      locked->change("UPDATE runs SET pin = 0 WHERE pin AND ? IN ('', name)", id) +
      locked->change("DELETE FROM acceptances WHERE ? IN ('', id)", id);
  locked.commit();
  return dropped;
}

}  // namespace clbench::history
