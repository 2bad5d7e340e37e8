#include "server/harness/lead_in.h"

namespace clbench {

Seconds time_without_lead_in(Seconds whole, double share, Seconds between_completions) {
  // The delays take less than this of a sample that lasts milliseconds.
  constexpr double kMostSaved = 0.03;
  const Seconds longest = whole * share;
  if (between_completions < longest * (1 - kMostSaved)) return longest;
  return std::min(between_completions, longest);
}

Seconds time_behind_lead_in(Session& session, std::uint64_t lead_in, std::uint64_t amount,
                            const std::function<cl::Event(std::uint64_t amount)>& enqueue) {
  if (lead_in == 0 || session.is_cpu()) return time_of([&] { enqueue(amount).wait(); });
  const double share = static_cast<double>(amount) / static_cast<double>(amount + lead_in);
  const Stopwatch watch;
  const cl::Event first = enqueue(lead_in);
  const cl::Event last = enqueue(amount);
  session.queue().flush();
  const bool missed = has_ended(first);
  first.wait();
  const Seconds begun = watch.elapsed();
  last.wait();
  const Seconds whole = watch.elapsed();
  return missed ? whole * share : time_without_lead_in(whole, share, whole - begun);
}

}  // namespace clbench
