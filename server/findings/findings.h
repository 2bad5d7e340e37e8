// Verdicts on what one benchmark measured. docs/findings.md describes each rule.
#pragma once

#include <vector>

#include "clbench/v1/result.pb.h"

namespace clbench::findings {

// A pure function of the result's measurements and context and of the kind of device. Warnings come
// before notes. Rows may be missing: a rule that lacks its evidence says nothing.
std::vector<v1::Finding> judge(const v1::Device& device, const v1::BenchmarkResult& result);

}  // namespace clbench::findings
