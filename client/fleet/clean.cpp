#include "client/fleet/clean.h"

#include <google/protobuf/stubs/logging.h>

#include <algorithm>
#include <cmath>

#include "proto/support/model.h"
#include "proto/support/text.h"

namespace clbench::fleet {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

bool is_plain(const std::string& text) {
  for (const char* letter = text.data(); letter != text.data() + text.size(); ++letter) {
    if (*letter < ' ' || *letter > '~') return false;
  }
  return true;
}

bool is_plain(const ProtoLabels& labels) {
  return std::all_of(labels.begin(), labels.end(), [](const auto& pair) {
    return is_plain(pair.first) && is_plain(pair.second);
  });
}

void clean(ProtoLabels& labels) {
  if (is_plain(labels)) return;
  ProtoLabels cleaned;
  for (const auto& [name, value] : labels) cleaned[clean_text(name)] = clean_text(value);
  labels.swap(cleaned);
}

void clean(Message& message);

// Measurements are nearly all of a result. Reflection would be slow on them, and would leave a
// second copy of each map behind.
void clean_measurement(v1::Measurement& figure) {
  if (!is_plain(figure.metric())) figure.set_metric(clean_text(figure.metric()));
  if (!is_plain(figure.reason())) figure.set_reason(clean_text(figure.reason()));
  if (!is_plain(figure.unit())) figure.set_unit(clean_text(figure.unit()));
  if (!is_plain(figure.title())) figure.set_title(clean_text(figure.title()));
  if (!is_plain(figure.labels())) clean(*figure.mutable_labels());
  if (!is_plain(figure.details())) clean(*figure.mutable_details());
  if (figure.has_timeline()) clean(*figure.mutable_timeline());
  if (!std::isfinite(figure.value())) {
    figure.clear_value();
    figure.set_status(v1::STATUS_FAILED);
    figure.set_reason("the agent sent a value that is not a finite number");
  }
  if (!figure.has_value() || !std::isfinite(figure.ci_low()) || !std::isfinite(figure.ci_high())) {
    figure.clear_ci_low();
    figure.clear_ci_high();
  }
}

void clean_field(Message& message, const FieldDescriptor* field) {
  const google::protobuf::Reflection& fields = *message.GetReflection();
  const int count = field->is_repeated() ? fields.FieldSize(message, field) : 0;
  if (field->type() == FieldDescriptor::TYPE_MESSAGE) {
    if (!field->is_repeated()) clean(*fields.MutableMessage(&message, field));
    for (int i = 0; i < count; ++i) clean(*fields.MutableRepeatedMessage(&message, field, i));
  } else if (field->type() == FieldDescriptor::TYPE_STRING) {
    if (!field->is_repeated()) {
      fields.SetString(&message, field, clean_text(fields.GetString(message, field)));
    }
    for (int i = 0; i < count; ++i) {
      fields.SetRepeatedString(&message, field, i,
                               clean_text(fields.GetRepeatedString(message, field, i)));
    }
  }
}

void clean(Message& message) {
  if (auto* figure = dynamic_cast<v1::Measurement*>(&message)) return clean_measurement(*figure);
  std::vector<const FieldDescriptor*> present;
  message.GetReflection()->ListFields(message, &present);
  for (const FieldDescriptor* field : present) clean_field(message, field);
}

}  // namespace

std::optional<Failure> parse_and_clean(const std::string& bytes, Message& message) {
  const google::protobuf::LogSilencer silencer;
  if (!message.ParseFromString(bytes)) {
    message.Clear();
    return Failure{"bad-message", "the agent sent a damaged message, or text that is not UTF-8",
                   "check that it is a clbench agent of a compatible version", v1::STATUS_FAILED};
  }
  clean(message);
  return std::nullopt;
}

}  // namespace clbench::fleet
