// The stored descriptions of runs, visits and devices. Where one is damaged, that is reported, and
// what the other tables know stands in for it.
#pragma once

#include <string_view>

#include "clbench/v1/result.pb.h"
#include "client/history/database.h"

namespace clbench::history {

v1::Report run_header(Database& database, RowId run, std::string_view stored);
v1::Host visit_description(Database& database, RowId run, RowId host, std::string_view stored);
v1::Device device_description(Database& database, RowId device, std::string_view stored);

}  // namespace clbench::history
