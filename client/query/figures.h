// The columns of the fleet's table, and the names by which people pick one.
#pragma once

#include <string>
#include <vector>

#include "clbench/v1/table.pb.h"
#include "client/render/rows.h"

namespace clbench::query {

struct Figure {
  v1::TableColumn column;
  // Has a cell for each device.
  render::Row row;
};

// The devices' headlines. A benchmark that has none among its measurements gives all of those.
std::vector<Figure> figures_of(const render::Columns& devices);

// Those that `name` may mean, the likeliest first: the one with this id or title, or else each
// that has all of its words, as "h2d.pinned" and "bandwidth" do.
std::vector<const Figure*> figures_named(const std::string& name,
                                         const std::vector<Figure>& figures);

// Says that `name` means none of them, and what would.
std::string unknown_figure(const std::string& name, const std::vector<Figure>& figures);

}  // namespace clbench::query
