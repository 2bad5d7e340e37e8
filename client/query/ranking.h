// Which of a table's figures count, which are best, and the order of its rows.
#pragma once

#include <string>
#include <vector>

#include "clbench/v1/table.pb.h"
#include "client/query/table_question.h"

namespace clbench::query {

inline constexpr const char* kByHost = "host";
inline constexpr const char* kByDevice = "device";
inline constexpr const char* kByAge = "age";

// Whether it is one of those, and so names no figure.
bool is_row_order(const std::string& sort);

// Keeps the rows that meet the conditions, whose figures are ids of columns. Then sets ages, takes
// what is not current out of the ranking, marks the best and sorts by `sorted_by`.
void rank(v1::DeviceTable& table, const std::vector<Condition>& conditions);

}  // namespace clbench::query
