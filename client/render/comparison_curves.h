// Both sides' sweeps over sizes, drawn on one scale.
#pragma once

#include <string>

#include "clbench/v1/compare.pb.h"
#include "client/render/rows.h"

namespace clbench::render {

// An HTML figure with an SVG drawing for each sweep; with kHeadlines, for those that hold a
// headline. The sides have the classes "a" and "b", and these names.
std::string curves_html(const v1::DevicePair& pair, const std::string& baseline,
                        const std::string& candidate, Detail detail);

}  // namespace clbench::render
