// Noticing that stored bytes have changed, and saying so.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "client/history/database.h"
#include "client/history/store.h"

namespace clbench::history {

// One record cannot be believed. The others may be sound.
class Damaged : public StoreError {
 public:
  using StoreError::StoreError;
};

// The error of the failed result that stands in for a damaged one.
inline constexpr const char* kDamagedResult = "the stored result is damaged";

// Throws Damaged.
void require_intact(bool intact);

// Eight bytes of 0xFF, a CRC-32 of `bytes` with its least significant byte first, and `bytes`.
std::string seal(std::string_view bytes);
// Throws Damaged. What schema 1 stored has no seal, and is passed as it is.
std::string_view unseal(std::string_view stored);

// What `read` gives, or nothing if it meets damage.
template <typename Read>
auto if_intact(const Read& read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const Damaged&) {
    return std::nullopt;
  }
}

// Warns on standard error, once in the life of the process, since `serve` reads again and again.
void report_damage(const Database& database, const std::string& what);
void report_damaged_result(Database& database, RowId result);

}  // namespace clbench::history
