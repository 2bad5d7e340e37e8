#include "client/history/memory_log.h"

#include <sqlite3.h>

#include <algorithm>
#include <filesystem>
#include <new>
#include <string>

#include "common/os/files.h"

namespace clbench::history {
namespace {

constexpr const char* kName = "clbench-memory-log";

struct Log : sqlite3_file {
  fs::path path;
  std::string bytes;
};

Log& log_of(sqlite3_file* file) { return *static_cast<Log*>(file); }

int close_log(sqlite3_file* file) {
  log_of(file).~Log();
  return SQLITE_OK;
}

int read_log(sqlite3_file* file, void* buffer, int count, sqlite3_int64 offset) {
  const std::string& bytes = log_of(file).bytes;
  char* const start = static_cast<char*>(buffer);
  const std::size_t copied = offset < std::ssize(bytes) ? bytes.copy(start, count, offset) : 0;
  std::fill(start + copied, start + count, '\0');
  return copied == static_cast<std::size_t>(count) ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

int write_log(sqlite3_file* file, const void* buffer, int count, sqlite3_int64 offset) try {
  std::string& bytes = log_of(file).bytes;
  bytes.resize(std::max<std::size_t>(bytes.size(), offset + count));
  std::copy_n(static_cast<const char*>(buffer), count, &bytes[offset]);
  return SQLITE_OK;
} catch (const std::bad_alloc&) {
  return SQLITE_IOERR_NOMEM;
}

int truncate_log(sqlite3_file* file, sqlite3_int64 size) {
  Log& log = log_of(file);
  log.bytes.resize(std::min<std::size_t>(log.bytes.size(), size));
  std::error_code error;
  // The stored log would otherwise be played again, over newer pages.
  if (size == 0 && os::is_present(log.path)) fs::resize_file(log.path, 0, error);
  return error ? SQLITE_IOERR_TRUNCATE : SQLITE_OK;
}

int size_of_log(sqlite3_file* file, sqlite3_int64* size) {
  *size = std::ssize(log_of(file).bytes);
  return SQLITE_OK;
}

constexpr sqlite3_io_methods kLogMethods = {
    .iVersion = 1,
    .xClose = close_log,
    .xRead = read_log,
    .xWrite = write_log,
    .xTruncate = truncate_log,
    .xSync = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xFileSize = size_of_log,
    .xLock = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xUnlock = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xFileControl = [](sqlite3_file*, int, void*) { return SQLITE_NOTFOUND; },
    .xSectorSize = [](sqlite3_file*) { return 0; },
    .xDeviceCharacteristics = [](sqlite3_file*) { return 0; }};

int open_file(sqlite3_vfs* /*self*/, const char* name, sqlite3_file* file, int flags,
              int* granted) try {
  if ((flags & SQLITE_OPEN_WAL) == 0) {
    sqlite3_vfs* const usual = sqlite3_vfs_find(nullptr);
    return usual->xOpen(usual, name, file, flags, granted);
  }
  file->pMethods = nullptr;
  std::string bytes = os::is_present(name) ? os::read_file(name, fs::file_size(name)) : "";
  new (file) Log{{&kLogMethods}, name, std::move(bytes)};
  if (granted != nullptr) *granted = flags;
  return SQLITE_OK;
} catch (const std::exception&) {
  return SQLITE_CANTOPEN;
}

}  // namespace

const char* memory_log_vfs() {
  static const char* const name = [] {
    static sqlite3_vfs vfs = *sqlite3_vfs_find(nullptr);
    vfs.zName = kName;
    vfs.szOsFile = std::max<int>(vfs.szOsFile, sizeof(Log));
    vfs.xOpen = open_file;
    sqlite3_vfs_register(&vfs, 0);
    return kName;
  }();
  return name;
}

}  // namespace clbench::history
