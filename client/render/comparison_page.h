// A comparison as one HTML file, without scripts.
#pragma once

#include <string>

#include "client/render/comparison_summary.h"

namespace clbench::render {

std::string comparison_page(const Compared& compared, Detail detail);

}  // namespace clbench::render
