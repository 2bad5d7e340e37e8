// The fleet's newest figures as a table, with a row for each device.
#pragma once

#include <string>
#include <vector>

#include "clbench/v1/table.pb.h"
#include "client/inventory/inventory.h"
#include "client/query/table_question.h"

namespace clbench::query {

struct TableAnswer {
  v1::DeviceTable table;
  // Which figure was taken for a name that fits several.
  std::vector<std::string> warnings;
};

// The inventory only adds labels. Throws FigureError, and what the store throws.
TableAnswer device_table(const history::Store& store, const Inventory& inventory,
                         const TableQuestion& question, Seconds max_age,
                         Time now = std::chrono::system_clock::now());

}  // namespace clbench::query
