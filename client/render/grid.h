// A plain table, as text, CSV or Markdown. Every function here makes foreign text harmless itself.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "client/render/text.h"

namespace clbench::render {

using Fields = std::vector<std::string>;

struct Grid {
  Fields header;
  // A row may be shorter than the header.
  std::vector<Fields> rows;
  // The columns, counted from 0, that are aligned to the right.
  std::set<std::size_t> numeric;
  // The first column names the rows, and a row of one field heads those below it.
  bool sections = false;
};

// Wraps the widest columns until the table fits the style's width.
std::string grid_text(const Grid& grid, const Style& style);
std::string grid_csv(const Grid& grid);
std::string grid_markdown(const Grid& grid);

// One RFC 4180 record, ended by "\n". Text that a spreadsheet would run gets a leading apostrophe.
std::string csv_line(const Fields& fields);

// The shortest text that reads back as the same number.
std::string exact_number(double value);

// Text that shows as itself in Markdown, inside a table too.
std::string markdown_text(std::string_view text);

// A fenced block that no content can break out of.
std::string markdown_code(std::string_view line);

}  // namespace clbench::render
