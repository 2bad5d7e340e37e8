// The data behind one device's view. assets/types.d.ts has the shapes.
#pragma once

#include <map>
#include <string>

#include "client/html/json_writer.h"
#include "client/html/page.h"

namespace clbench::html {

// The fields of a `Finding`, into an open object.
void write_finding_fields(JsonWriter& json, const v1::Finding& finding);

// Writes devices so that the names, labels and units that they share are stated once.
class DetailWriter {
 public:
  explicit DetailWriter(PageExtras extras);

  // A `Detail`.
  std::string device_json(const v1::Host& host, const v1::Device& device);
  // The `Series` array that those details point into. Call it once, last.
  std::string take_series_json() { return series_.end_array().take(); }

 private:
  std::int64_t series_index(const v1::Measurement& measurement);
  void write_figure(JsonWriter& json, const v1::Measurement& measurement);
  void write_trends(JsonWriter& json, const v1::Host& host, const v1::Device& device,
                    const v1::BenchmarkResult& result);
  bool is_alerted(const v1::Host& host, const v1::Device& device, const v1::BenchmarkResult& result,
                  const v1::Measurement& measurement) const;

  PageExtras extras_;
  std::multimap<std::string, const v1::Alert*> alerts_by_host_;
  std::map<std::string, std::int64_t> indexes_;
  JsonWriter series_;
};

// What the served page fetches when a device is opened: {"series": […], "detail": {…}}.
std::string device_document(const v1::Host& host, const v1::Device& device,
                            const PageExtras& extras);

}  // namespace clbench::html
