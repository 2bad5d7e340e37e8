#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "proto/support/model.h"

namespace clbench::html {

// Streams the page's data. Protobuf's JSON mapping would repeat every field name and label of
// every figure, which makes a fleet's page ten times as large. The output holds no `<`, so it is
// safe inside a script element.
class JsonWriter {
 public:
  JsonWriter& begin_object() { return open('{'); }
  JsonWriter& end_object() { return close('}'); }
  JsonWriter& begin_array() { return open('['); }
  JsonWriter& end_array() { return close(']'); }
  JsonWriter& key(std::string_view name);

  JsonWriter& text(std::string_view value);
  // Four significant digits, one more than the page shows; null for none, infinity and NaN.
  JsonWriter& figure(std::optional<double> value);
  JsonWriter& integer(std::int64_t value);
  JsonWriter& boolean(bool value) { return token(value ? "true" : "false"); }
  JsonWriter& null() { return token("null"); }
  JsonWriter& labels(const Labels& labels);

  template <typename Range>
  JsonWriter& texts(const Range& values) {
    begin_array();
    for (const auto& value : values) text(value);
    return end_array();
  }

  std::string take() { return std::move(json_); }

 private:
  JsonWriter& token(std::string_view token);
  JsonWriter& open(char bracket);
  JsonWriter& close(char bracket);

  std::string json_;
  bool needs_comma_ = false;
};

}  // namespace clbench::html
