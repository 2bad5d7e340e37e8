// The tables, and the steps that bring an older file up to date.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "client/history/database.h"

namespace clbench::history {

// Step N turns version N into N + 1, and version 0 is an empty file. A released step never changes.
using Migrations = std::span<const std::string_view>;

Migrations migrations();

// Throws UsageError if the file is another program's, or newer than `steps` reach.
std::size_t schema_version(Database& database, Migrations steps = migrations());

// Takes all the missing steps, or none.
void migrate(Database& database, Migrations steps = migrations());

// Lets an older file be read as it is, with empty tables in memory for those that it lacks. That
// works for as long as every step after the first only creates tables.
void stand_in_for_new_tables(Database& database, std::size_t version);

// The bits of `results.flags`.
inline constexpr std::int64_t kContended = 1;
inline constexpr std::int64_t kForced = 2;
inline constexpr std::int64_t kNarrowed = 4;

// `visits.scope`: whether the visit was meant to measure all that the host usually has.
enum Scope : std::int64_t {
  // Known only from results that another report carried.
  kImplied = 0,
  kSelective = 1,
  kWhole = 2,
};

}  // namespace clbench::history
