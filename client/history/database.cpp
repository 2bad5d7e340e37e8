#include "client/history/database.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "client/history/damage.h"
#include "client/history/memory_log.h"
#include "client/history/store.h"

namespace clbench::history {
namespace {

// Far longer than any writer holds the file, even one that imports a whole fleet.
constexpr int kBusyTimeoutMs = 120'000;
// Long enough for a request to `serve`, or a check, to end.
constexpr int kCrampedTimeoutMs = 15'000;
constexpr int kRetryMs = 10;

std::string uri(const std::filesystem::path& path, Database::Mode mode) {
  if (mode == Database::Mode::kStandIn) return ":memory:";
  std::string text = "file://";
  for (const char byte : std::filesystem::absolute(path).string()) {
    const bool special = byte == '%' || byte == '?' || byte == '#';
    text += special ? fmt::format("%{:02X}", byte) : std::string(1, byte);
  }
  if (mode == Database::Mode::kUnindexed) return text + "?vfs=unix-none";
  if (mode == Database::Mode::kCramped) return text + "?vfs=" + memory_log_vfs();
  return mode == Database::Mode::kFrozen ? text + "?immutable=1" : text;
}

// SQLite reads a null pointer as NULL, and an empty view may hold one.
const char* start_of(std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); }

}  // namespace

Rows::Rows(Rows&& other) noexcept
    : database_(other.database_), statement_(std::exchange(other.statement_, nullptr)) {}

Rows::~Rows() { sqlite3_reset(statement_); }

bool Rows::next() {
  const int code = sqlite3_step(statement_);
  if (code != SQLITE_ROW && code != SQLITE_DONE) database_.fail();
  return code == SQLITE_ROW;
}

std::int64_t Rows::integer(int column) const { return sqlite3_column_int64(statement_, column); }

std::string_view Rows::bytes(int column) const {
  const auto* const data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

void Rows::bind(int index, std::int64_t value) {
  if (sqlite3_bind_int64(statement_, index, value) != SQLITE_OK) database_.fail();
}

void Rows::bind(int index, std::string_view value) {
  const int code = sqlite3_bind_text64(statement_, index, start_of(value), value.size(),
                                       SQLITE_TRANSIENT, SQLITE_UTF8);
  if (code != SQLITE_OK) database_.fail();
}

void Rows::bind(int index, Blob value) {
  const int code = sqlite3_bind_blob64(statement_, index, start_of(value.bytes), value.bytes.size(),
                                       SQLITE_TRANSIENT);
  if (code != SQLITE_OK) database_.fail();
}

void Database::Closer::operator()(sqlite3* connection) const { sqlite3_close(connection); }
void Database::Closer::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

Database::Database(std::filesystem::path path, Mode mode) : path_(std::move(path)), mode_(mode) {
  const bool writes = mode == Mode::kWrite || mode == Mode::kCramped || mode == Mode::kStandIn;
  const int flags = SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX |
                    (writes ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY);
  const int had_log = std::filesystem::exists(log_path(path_)) ? 1 : 0;
  sqlite3* connection = nullptr;
  const int code = sqlite3_open_v2(uri(path_, mode).c_str(), &connection, flags, nullptr);
  connection_.reset(connection);
  if (code != SQLITE_OK) fail();
  const bool cramped = mode == Mode::kCramped;
  sqlite3_busy_timeout(connection, cramped ? kCrampedTimeoutMs : kBusyTimeoutMs);
  sqlite3_db_config(connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, cramped ? 1 : had_log, nullptr);
  // The folder for temporary files may be on the same full disk.
  execute("PRAGMA temp_store = MEMORY");
  // This puts the log's index in memory.
  if (cramped || mode == Mode::kUnindexed) execute("PRAGMA locking_mode = EXCLUSIVE");
  if (cramped)
    execute(uses_log() ? "PRAGMA wal_autocheckpoint = 0" : "PRAGMA journal_mode = MEMORY");
}

bool Database::outdated() const {
  if (provisional_ || (mode_ != Mode::kRead && mode_ != Mode::kWrite)) return true;
  int moved = 0;
  sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  return moved != 0;
}

void Database::make_provisional() { provisional_ = true; }

void Database::refuse_writes(std::string why) {
  make_provisional();
  refusal_ = std::move(why);
}

void Database::require_room() const {
  if (!refusal_.empty()) throw StoreError(refusal_, /*out_of_space=*/true);
}

std::int64_t Database::bytes_to_gain() {
  return static_cast<std::int64_t>(std::filesystem::file_size(path_)) -
         integer("PRAGMA page_count").value_or(0) * integer("PRAGMA page_size").value_or(0);
}

void Database::write_back() { execute("PRAGMA wal_checkpoint(TRUNCATE)"); }

// Through SQLite's own descriptor, because closing another would drop this process's locks.
bool Database::uses_log() const {
  constexpr int kWriteVersionOffset = 18;
  constexpr unsigned char kLogVersion = 2;
  sqlite3_file* file = nullptr;
  sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_FILE_POINTER,
                       static_cast<void*>(&file));
  unsigned char version = 0;
  if (file != nullptr && file->pMethods != nullptr)
    file->pMethods->xRead(file, &version, 1, kWriteVersionOffset);
  return version == kLogVersion;
}

void Database::adopt(bool shared_by_hosts) {
  sqlite3* const connection = connection_.get();
  sqlite3_db_config(connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);
  // A result's details take about 2 KiB, of which smaller pages would waste much.
  if (integer("PRAGMA page_count") == 0) {
    execute("PRAGMA page_size = 16384; PRAGMA auto_vacuum = INCREMENTAL");
  }
  if (shared_by_hosts) {
    // A file that another program has open keeps its log until the next writer finds it alone.
    const int code =
        sqlite3_exec(connection, "PRAGMA journal_mode = DELETE", nullptr, nullptr, nullptr);
    if (code != SQLITE_OK && code != SQLITE_BUSY) fail();
    return;
  }
  // A reader without the right to write cannot create the log and its index, so they must stay.
  int persist = 1;
  sqlite3_file_control(connection, "main", SQLITE_FCNTL_PERSIST_WAL, &persist);
  // SQLite does not wait for the lock that this needs when two processes create the file at once.
  for (int waited = 0;; waited += sqlite3_sleep(kRetryMs)) {
    const int code =
        sqlite3_exec(connection, "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr);
    if (code == SQLITE_OK) break;
    if (code != SQLITE_BUSY || waited > kBusyTimeoutMs) fail();
  }
  // With a log, NORMAL loses no commit when the process dies and never corrupts the file.
  execute("PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 33554432");
}

void Database::execute(const std::string& statements) {
  if (sqlite3_exec(connection_.get(), statements.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) {
    fail();
  }
}

sqlite3_stmt* Database::prepare(std::string_view sql) {
  if (const auto found = statements_.find(sql); found != statements_.end()) {
    return found->second.get();
  }
  sqlite3_stmt* statement = nullptr;
  const int code = sqlite3_prepare_v3(connection_.get(), sql.data(), static_cast<int>(sql.size()),
                                      SQLITE_PREPARE_PERSISTENT, &statement, nullptr);
  if (code != SQLITE_OK) fail();
  statements_[std::string(sql)].reset(statement);
  return statement;
}

std::size_t Database::last_changes() const { return sqlite3_changes64(connection_.get()); }
RowId Database::last_row() const { return sqlite3_last_insert_rowid(connection_.get()); }
std::int64_t Database::total_changes() const { return sqlite3_total_changes64(connection_.get()); }

void Database::roll_back() noexcept {
  // After some errors, a full disk among them, SQLite has already rolled back.
  if (sqlite3_get_autocommit(connection_.get()) == 0) {
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
  }
}

void Database::fail() const {
  std::string cause = sqlite3_errmsg(connection_.get());
  const int code = sqlite3_errcode(connection_.get());
  const int number = sqlite3_system_errno(connection_.get());
  if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && number != 0) {
    cause += " (" + std::generic_category().message(number) + ")";
  }
  if (code == SQLITE_BUSY) cause += "; another program is holding it";
  if (code == SQLITE_CORRUPT) {
    throw Damaged(
        fmt::format("the history {} is damaged: {}; restore a backup, or save what is "
                    "left with the .recover command of sqlite3",
                    path_.string(), cause));
  }
  // Which call failed, and why, is not always known by now.
  const bool broken = number == EIO || number == EROFS || number == ESTALE;
  throw StoreError(fmt::format("cannot use the history {}: {}", path_.string(), cause),
                   code == SQLITE_FULL || (code == SQLITE_IOERR && !broken) || number == ENOSPC ||
                       number == EDQUOT);
}

Transaction::Transaction(Database& database, Kind kind)
    : database_(database), changes_before_(database.total_changes()) {
  if (kind == Kind::kWrite) database.require_room();
  database.execute(kind == Kind::kWrite ? "BEGIN IMMEDIATE" : "BEGIN");
}

void Transaction::commit() {
  if (database_.total_changes() != changes_before_) {
    database_.change("UPDATE state SET revision = revision + 1");
  }
  database_.execute("COMMIT");
}

std::filesystem::path log_path(const std::filesystem::path& path) {
  std::error_code error;
  const std::filesystem::path target = std::filesystem::canonical(path, error);
  return (error ? path : target).string() + "-wal";
}

}  // namespace clbench::history
