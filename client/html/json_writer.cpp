#include "client/html/json_writer.h"

#include <fmt/format.h>

#include <cmath>

#include "proto/support/text.h"

namespace clbench::html {

JsonWriter& JsonWriter::key(std::string_view name) {
  text(name);
  json_ += ':';
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::text(std::string_view value) {
  token("\"");
  // Cleaning leaves no control character, so these three are all that need an escape.
  for (const char character : clean_text(value)) {
    if (character == '<') {
      json_ += "\\u003c";
      continue;
    }
    if (character == '"' || character == '\\') json_ += '\\';
    json_ += character;
  }
  json_ += '"';
  return *this;
}

JsonWriter& JsonWriter::figure(std::optional<double> value) {
  return value && std::isfinite(*value) ? token(fmt::format("{:.4g}", *value)) : null();
}

JsonWriter& JsonWriter::integer(std::int64_t value) { return token(std::to_string(value)); }

JsonWriter& JsonWriter::labels(const Labels& labels) {
  begin_object();
  for (const auto& [name, value] : labels) key(name).text(value);
  return end_object();
}

JsonWriter& JsonWriter::token(std::string_view token) {
  if (needs_comma_) json_ += ',';
  json_ += token;
  needs_comma_ = true;
  return *this;
}

JsonWriter& JsonWriter::open(char bracket) {
  token({&bracket, 1});
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  json_ += bracket;
  needs_comma_ = true;
  return *this;
}

}  // namespace clbench::html
