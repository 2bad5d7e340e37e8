// Which of a device's figures the page follows over time, and up to when.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "client/html/page.h"

namespace clbench::html {

struct Trend {
  v1::Series series;
  // The figure is behind an open alert.
  bool alerted = false;
};

// By benchmark: the headlines of every profile, and the figures that alerts quote. None goes beyond
// the device's result, which is the last point even if it was never recorded.
std::map<std::string, std::vector<Trend>> trends_of(const v1::Host& host, const v1::Device& device,
                                                    const PageExtras& extras);

}  // namespace clbench::html
