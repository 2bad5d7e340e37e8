#include "client/html/page_json.h"

#include <fmt/format.h>

#include <boost/json/serialize.hpp>
#include <cmath>

#include "common/text/text.h"
#include "common/text/units.h"

namespace clbench::html {
namespace {

void clean(json::value& value) {
  if (json::string* text = value.if_string()) {
    *text = clean_text(*text);
  } else if (json::array* items = value.if_array()) {
    for (json::value& item : *items) clean(item);
  } else if (json::object* fields = value.if_object()) {
    for (json::key_value_pair& field : *fields) clean(field.value());
  }
}

}  // namespace

std::string page_json(json::value value) {
  clean(value);
  return join(split(json::serialize(value), '<'), "\\u003c");
}

json::value exact_figure(std::optional<double> value) {
  return value && std::isfinite(*value) ? json::value(*value) : json::value();
}

json::value figure(std::optional<double> value, std::string_view unit) {
  if (!value || !std::isfinite(*value)) return {};
  const std::string printed = format_value(*value, unit);
  for (const int digits : {4, 5, 6}) {
    const auto rounded = parse_number<double>(fmt::format("{:.{}g}", *value, digits));
    if (rounded && format_value(*rounded, unit) == printed) return *rounded;
  }
  return *value;
}

json::object labels_json(const ProtoLabels& labels) {
  json::object object;
  for (const auto& [name, value] : sorted(labels)) object[clean_text(name)] = value;
  return object;
}

}  // namespace clbench::html
