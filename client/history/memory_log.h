// Deleting needs room for a log, which a full disk does not have.
#pragma once

namespace clbench::history {

// The name of an SQLite VFS that is the default one, except that it copies a write-ahead log into
// memory and writes to the copy. Emptying the log empties the file too.
const char* memory_log_vfs();

}  // namespace clbench::history
