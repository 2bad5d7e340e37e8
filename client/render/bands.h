// Fits a sheet to a terminal. Columns that have no room go on in further bands of the same rows.
#pragma once

#include <string>
#include <vector>

#include "client/render/sheet.h"

namespace clbench::render {

struct Heading {
  // Such as "[3]". May be empty.
  std::string number;
  // Clean text. Each takes a line, or more if it is long, and is cut to fit.
  std::string host;
  std::string device;
  // What tells the device from a twin on its host.
  std::string twin;
};

std::size_t count_bands(const std::vector<SheetLine>& lines, const std::vector<Heading>& headings,
                        const Style& style);

std::string bands_text(const std::vector<SheetLine>& lines, const std::vector<Heading>& headings,
                       const Style& style);

}  // namespace clbench::render
