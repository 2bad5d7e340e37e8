// What a benchmark is written against. A benchmark states its variants; the Bench picks those that
// were asked for, samples them, turns failures into statuses and reports the figures.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "clbench/v1/run.pb.h"
#include "common/model/results.h"
#include "common/model/vocabulary.h"
#include "common/text/units.h"
#include "server/harness/faults.h"
#include "server/harness/generator.h"
#include "server/harness/sizes.h"
#include "server/harness/statistics.h"

namespace clbench {

// One measurement to be made.
struct Figure {
  Metric metric;
  Variant variant;
  // The row's name, for a figure that belongs in the short table.
  std::string headline;
  v1::Clock clock = v1::CLOCK_HOST;
};

inline std::string headline_if(bool condition, const std::string& title) {
  return condition ? title : "";
}

// What one sample says of one figure.
struct Reading {
  Reading(double number, Variant tuned = {}) : value(number), details(std::move(tuned)) {}
  Reading(Seconds time) : value(time.count()) {}

  double value;
  Variant details;
  // The times behind an overlap. Their medians are reported.
  std::optional<v1::Timeline> timeline;
};

// A reading for each figure.
struct Sample {
  template <std::convertible_to<Reading>... Readings>
  Sample(const Readings&... each) : readings{Reading(each)...} {}

  std::vector<Reading> readings;
};

// The first sample is not counted: it sets up and warms up. Work that its own tuning has warmed up
// yields this in its place.
inline const Sample kWarmedUp;

// A function that returns this sets up its work, and then yields a sample after each repeat of it,
// for ever. It starts only if a figure is wanted, and may throw a Fault at any point.
using Samples = Generator<Sample>;

// Figures that come from the same samples.
struct Trial {
  std::vector<Figure> figures;
  Samples samples;
};

// Where a benchmark's results go.
class Reporter {
 public:
  virtual ~Reporter() = default;
  // Names the work that starts now, for progress and for the report of a crash.
  virtual void begin(const std::string& variant) = 0;
  // Comes before each sample, when a little work spoils no time. Must not wake another process
  // unless calls are being traced.
  virtual void before_sample(const std::string& variant) = 0;
  virtual void report(const v1::Measurement& measurement) = 0;
  // See Bench::leave_only_extras().
  virtual void announce_extra(const v1::Measurement& /*figure*/) {}
};

// Memory was refused to a figure that the benchmark cannot do without.
struct Shortage {
  std::string reason;
  // The largest buffer for another attempt. Empty if smaller ones would fare no better.
  std::optional<Bytes> smaller;
};

struct Sampling;
struct StoppingRule;

class Bench {
 public:
  Bench(v1::RunOptions options, MemoryLimits limits, Reporter& reporter);

  // Called after a variant fails, before the workspace's buffers are used again.
  void on_fault(std::function<void()> recover) { recover_ = std::move(recover); }

  // From now on a shortage ends the benchmark, so that the caller can start it over: no figure is
  // wanted after it. Otherwise it costs only its own figures.
  void stop_at_shortage() { stops_at_shortage_ = true; }
  const std::optional<Shortage>& shortage() const { return shortage_; }

  template <typename Value>
  Value by_profile(const Value& quick, const Value& standard, const Value& thorough) const {
    if (options_.profile() == v1::PROFILE_QUICK) return quick;
    return options_.profile() == v1::PROFILE_THOROUGH ? thorough : standard;
  }
  const v1::RunOptions& options() const { return options_; }
  // Whether to offer every combination of labels: a thorough run, or `--where` choosing from them.
  bool full_matrix() const;

  // Runs `pass` for each size that was asked for, from the smallest, or once if there is none. A
  // figure that an earlier pass has reported is not wanted again.
  void for_each_size(const std::function<void()>& pass);

  // The sweep that the options and the device leave of `steps`. Notes any clamping.
  std::vector<Bytes> sizes(const std::vector<Bytes>& steps);
  Bytes size(Bytes usual) { return sizes({usual}).front(); }
  // The same for buffers that need no twin on the host.
  std::vector<Bytes> device_sizes(const std::vector<Bytes>& steps);
  // `usual`, or the one value that `--where` gives this numeric label.
  std::vector<std::size_t> axis(const LabelKey& key, std::vector<std::size_t> usual) const;

  bool wants(const Figure& figure) const;

  // Each samples until the figures are tight or the budget ends, and reports them.
  void measure(const Figure& figure, const Samples& samples) { measure_all({figure}, samples); }
  void measure_all(const std::vector<Figure>& figures, const Samples& samples) {
    interleave({Trial{figures, samples}});
  }
  // Samples the trials in turn, so that drift cancels in their ratios. Returns the estimate of each
  // one's first figure, where there is one.
  std::vector<std::optional<Estimate>> interleave(const std::vector<Trial>& trials);
  // For a figure that others depend on: samples it even if it is not wanted itself.
  std::optional<Estimate> require(const Figure& figure, const Samples& samples);

  // For figures that are derived, and not sampled.
  void report(const Figure& figure, const Estimate& estimate, bool may_converge = true);
  void report(const Figure& figure, const Fault& fault);
  // Runs `work`, and reports whatever it throws against `figure`.
  void attempt(const Figure& figure, const std::function<void()>& work);

  // Says that only these figures are still to come. If the benchmark is OK so far it stays so, and
  // whatever goes wrong from now on, even a crash, costs nothing else.
  void leave_only_extras(const std::vector<Figure>& extras);

  void note(const std::string& text);
  const std::vector<std::string>& notes() const { return notes_; }
  // What keeps the benchmark as a whole from being OK: wrong data, no figure at all, an error in
  // place of any headline, or no support for any headline.
  std::optional<Fault> verdict() const;

 private:
  std::vector<Bytes> fit(const std::vector<Bytes>& steps, const SizeLimit& limit);
  bool overdue() const;
  Seconds variant_budget() const;
  Seconds headline_budget() const;
  StoppingRule stopping_rule(const std::vector<Sampling>& group) const;
  std::optional<Fault> step(const std::string& name, const std::function<void()>& work);
  void sample(std::vector<Sampling>& group);
  void take(Sampling& sampling);
  void narrow(Sampling& loose, std::vector<Sampling>& group);
  std::optional<Estimate> conclude(const Sampling& sampling);
  v1::Measurement measured(const Figure& figure, const Estimate& estimate) const;
  void emit(const v1::Measurement& measurement);
  void weigh_shortage(const Figure& figure, const Fault& fault);
  double tolerance() const { return by_profile(0.03, 0.015, 0.005); }

  v1::RunOptions options_;
  MemoryLimits limits_;
  Reporter& reporter_;
  std::function<void()> recover_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::vector<std::string> notes_;
  bool measured_any_ = false;
  bool measured_headline_ = false;
  std::optional<Fault> headline_error_;
  std::optional<Fault> headline_unsupported_;
  std::optional<Fault> worst_;
  // The keys of the figures that have been reported, and of those from before this pass.
  std::set<std::string> reported_;
  std::set<std::string> reported_earlier_;
  // The end of the latest sweep, for figures whose labels give no size.
  Bytes latest_size_ = 0;
  bool only_extras_left_ = false;
  bool stops_at_shortage_ = false;
  bool refused_little_ = false;
  std::optional<Shortage> shortage_;
};

}  // namespace clbench
