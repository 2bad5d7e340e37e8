// What a benchmark is written against. A benchmark states its variants; the Bench picks those that
// were asked for, samples them, turns failures into statuses and reports the figures.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "clbench/v1/run.pb.h"
#include "proto/support/model.h"
#include "server/harness/faults.h"
#include "server/harness/sizes.h"
#include "server/harness/statistics.h"

namespace clbench {

struct Metric {
  const char* name;
  const char* unit;
  v1::Better better;
  const char* summary;
  // The figure cannot leave [0, 1], so neither may its interval.
  bool is_share = false;
};

// One measurement to be made.
struct Figure {
  Metric metric;
  Labels labels;
  // The row's name, for a figure that belongs in the short table.
  std::string headline;
  v1::Clock clock = v1::CLOCK_HOST;
};

// Takes one sample, and returns a value for each of its variant's figures.
using Trial = std::function<std::vector<double>()>;

// Figures that come from the same samples.
struct Variant {
  std::vector<Figure> figures;
  // Allocates and tunes. It is called only if a figure is wanted, and may throw a Fault.
  std::function<Trial()> prepare;
  // Adds what only the finished samples can tell, such as tuned values.
  std::function<void(v1::Measurement&)> annotate;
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
};

class Bench {
 public:
  Bench(v1::RunOptions options, MemoryLimits limits, Reporter& reporter);

  // Called after a variant fails, before its buffers go away.
  void on_fault(std::function<void()> recover) { recover_ = std::move(recover); }

  template <typename Value>
  Value by_profile(const Value& quick, const Value& standard, const Value& thorough) const {
    if (options_.profile() == v1::PROFILE_QUICK) return quick;
    return options_.profile() == v1::PROFILE_THOROUGH ? thorough : standard;
  }
  // Whether to offer every combination of labels: a thorough run, or `--where` choosing from them.
  bool full_matrix() const;

  // The sweep that the options and the device leave of `steps`. Notes any clamping.
  std::vector<Bytes> sizes(const std::vector<Bytes>& steps);
  Bytes size(Bytes usual) { return sizes({usual}).front(); }
  // The same for buffers that need no twin on the host.
  std::vector<Bytes> device_sizes(const std::vector<Bytes>& steps);
  // `usual`, or the one value that `--where` gives this numeric label.
  std::vector<std::size_t> axis(const std::string& name, std::vector<std::size_t> usual) const;

  bool wants(const Figure& figure) const;

  // Samples the variants in turn, so that drift cancels in their ratios, and reports them.
  // Returns the estimate of each variant's first figure, where there is one.
  std::vector<std::optional<Estimate>> measure(const std::vector<Variant>& variants);
  std::optional<Estimate> measure(const Variant& variant) {
    return measure(std::vector{variant}).front();
  }
  // Samples a variant that others depend on, even if it is not wanted itself.
  std::optional<Estimate> require(const Variant& variant);

  // For figures that are derived, and not sampled.
  void report(const Figure& figure, const Estimate& estimate);
  void report(const Figure& figure, const Fault& fault);
  // Runs `work`, and reports whatever it throws against `figure`.
  void attempt(const Figure& figure, const std::function<void()>& work);

  void note(const std::string& text);
  const std::vector<std::string>& notes() const { return notes_; }
  // What keeps the benchmark as a whole from being OK: wrong data, no figure at all, or errors in
  // place of every headline.
  std::optional<Fault> verdict() const;

 private:
  struct Sampling;

  std::vector<Bytes> fit(const std::vector<Bytes>& steps, Bytes largest);
  StoppingRule stopping_rule(const std::vector<Sampling>& group) const;
  void step(Sampling& sampling, const std::function<void()>& work);
  void sample(std::vector<Sampling>& group);
  std::optional<Estimate> conclude(const Sampling& sampling);
  v1::Measurement measured(const Figure& figure, const Estimate& estimate) const;
  void emit(const v1::Measurement& measurement);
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
  std::optional<Fault> worst_;
};

}  // namespace clbench
