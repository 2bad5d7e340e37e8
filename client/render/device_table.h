// The fleet's table in each format. Foreign text in it comes out harmless.
#pragma once

#include <string>

#include "clbench/v1/table.pb.h"
#include "client/render/document.h"

namespace clbench::render {

// Columns that have no room go on in further bands of the same rows.
std::string device_table_text(const v1::DeviceTable& table, const Style& style);

// For Markdown and HTML.
Document device_table_document(const v1::DeviceTable& table);

// A line for each device and a column for each figure, in base units.
Grid device_table_records(const v1::DeviceTable& table);

}  // namespace clbench::render
