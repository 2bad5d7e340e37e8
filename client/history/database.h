// A thin owner of an SQLite connection. Only database.cpp and memory_log.cpp include SQLite's
// header.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "common/model/time.h"

struct sqlite3;
struct sqlite3_stmt;

namespace clbench::history {

using RowId = std::int64_t;

struct Blob {
  std::string_view bytes;
};

class Database;

// The rows of a query. What a getter returns lasts until the next call of next().
class Rows {
 public:
  Rows(const Database& database, sqlite3_stmt* statement)
      : database_(database), statement_(statement) {}
  Rows(Rows&& other) noexcept;
  Rows& operator=(Rows&&) = delete;
  ~Rows();

  bool next();
  std::int64_t integer(int column) const;
  Time time(int column) const { return Time(Time::duration(integer(column))); }
  std::string_view bytes(int column) const;
  std::string text(int column) const { return std::string(bytes(column)); }

 private:
  friend class Database;
  void bind(int index, std::int64_t value);
  void bind(int index, Time value) { bind(index, value.time_since_epoch().count()); }
  void bind(int index, std::string_view value);
  void bind(int index, Blob value);

  const Database& database_;
  sqlite3_stmt* statement_;
};

// Every failure is a StoreError that names the file.
class Database {
 public:
  enum class Mode {
    kWrite,
    kRead,
    // Reads without locks. Right only for a file that uses_log() while no log exists, and so no
    // writer.
    kFrozen,
    // Reads the file and its log without locks, where there is no room for the log's index. No
    // writer can be at work without that.
    kUnindexed,
    // Writes with no room for a log: changes stay in memory until write_back(). Keeps all other
    // connections out.
    kCramped,
    // An empty stand-in, in memory, for a file that is not there yet.
    kStandIn,
  };

  Database(std::filesystem::path path, Mode mode);

  const std::filesystem::path& path() const { return path_; }
  // Whether opening the path again might show something else.
  bool outdated() const;
  // For a connection with temporary tables, which live in memory and must not outlast a migration.
  void make_provisional();
  // Whether writers of the file use a write-ahead log, and not a rollback journal.
  bool uses_log() const;
  // Until this is called, closing the connection leaves the file and its log as they were found.
  // A file that other hosts may share gets a rollback journal, as a log needs shared memory.
  void adopt(bool shared_by_hosts);

  // Makes every later attempt to write fail as opening for writing did.
  void refuse_writes(std::string why);
  void require_room() const;
  // For kCramped. The bytes that write_back() would free; negative if it would need more.
  std::int64_t bytes_to_gain();
  void write_back();

  void execute(const std::string& statements);

  // Each text is prepared once, so two queries with the same text cannot be open together.
  template <typename... Values>
  Rows query(std::string_view sql, const Values&... values) {
    Rows rows(*this, prepare(sql));
    [[maybe_unused]] int index = 0;
    (rows.bind(++index, values), ...);
    return rows;
  }

  // The first column of the first row.
  template <typename... Values>
  std::optional<std::int64_t> integer(std::string_view sql, const Values&... values) {
    Rows rows = query(sql, values...);
    return rows.next() ? std::optional(rows.integer(0)) : std::nullopt;
  }

  // Returns how many rows changed.
  template <typename... Values>
  std::size_t change(std::string_view sql, const Values&... values) {
    query(sql, values...).next();
    return last_changes();
  }

  // Returns the new row's id.
  template <typename... Values>
  RowId insert(std::string_view sql, const Values&... values) {
    query(sql, values...).next();
    return last_row();
  }

  std::int64_t total_changes() const;
  void roll_back() noexcept;
  [[noreturn]] void fail() const;

 private:
  struct Closer {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  sqlite3_stmt* prepare(std::string_view sql);
  std::size_t last_changes() const;
  RowId last_row() const;

  std::filesystem::path path_;
  Mode mode_;
  bool provisional_ = false;
  std::string refusal_;
  std::unique_ptr<sqlite3, Closer> connection_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, Closer>, std::less<>> statements_;
};

// Rolls back unless committed.
class Transaction {
 public:
  enum class Kind { kRead, kWrite };

  Transaction(Database& database, Kind kind);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() { database_.roll_back(); }

  // Raises the history's revision if anything changed.
  void commit();

 private:
  Database& database_;
  std::int64_t changes_before_;
};

// Where SQLite keeps the write-ahead log of the file at `path`.
std::filesystem::path log_path(const std::filesystem::path& path);

}  // namespace clbench::history
