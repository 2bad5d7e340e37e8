#include "common/model/soundness.h"

#include "common/model/results.h"
#include "common/text/text.h"

namespace clbench {
namespace {

void drop_value(v1::Measurement& figure) {
  figure.clear_value();
  figure.clear_ci_low();
  figure.clear_ci_high();
}

}  // namespace

void fail_unknown_status(google::protobuf::Message& message, const StatusNames& names) {
  const auto& type = *message.GetDescriptor();
  const auto& fields = *message.GetReflection();
  const auto* const status = type.FindFieldByName("status");
  if (status == nullptr || status->enum_type() != v1::Status_descriptor()) return;
  const int number = fields.GetEnumValue(message, status);
  if (v1::Status_IsValid(number)) return;
  fields.SetEnumValue(&message, status, v1::STATUS_FAILED);
  auto* const figure = dynamic_cast<v1::Measurement*>(&message);
  if (figure != nullptr) drop_value(*figure);

  const auto* const cause = type.FindFieldByName(figure != nullptr ? "reason" : "error");
  if (cause == nullptr) return;
  const auto name = names.find(number);
  std::vector<std::string> words = {
      "the status " + (name == names.end() ? std::to_string(number) : clean_text(name->second)) +
      " needs a newer clbench"};
  add_once(words, fields.GetString(message, cause));
  fields.SetString(&message, cause, join(words, ": "));
}

bool fail_impossible_rate(v1::Measurement& figure) {
  if (!has_figure(&figure) || figure.value() > 0 || !figure.unit().ends_with("/s")) return false;
  figure.set_status(v1::STATUS_FAILED);
  figure.set_reason(figure.value() == 0 ? "the rate is zero" : "the rate is negative");
  drop_value(figure);
  return true;
}

std::size_t make_sound(v1::Host& host, const StatusNames& names) {
  const auto settle = [&](auto& message) {
    if (!v1::Status_IsValid(message.status())) fail_unknown_status(message, names);
  };
  std::size_t impossible = 0;
  settle(host);
  for (v1::DriverFault& fault : *host.mutable_driver_faults()) settle(fault);
  for (v1::Device& device : *host.mutable_devices()) {
    settle(device);
    for (v1::BenchmarkResult& result : *device.mutable_benchmarks()) {
      settle(result);
      for (v1::Measurement& figure : *result.mutable_measurements()) {
        settle(figure);
        if (fail_impossible_rate(figure)) ++impossible;
      }
      for (v1::Finding& finding : *result.mutable_findings()) {
        for (v1::Measurement& figure : *finding.mutable_evidence()) settle(figure);
      }
    }
  }
  return impossible;
}

}  // namespace clbench
