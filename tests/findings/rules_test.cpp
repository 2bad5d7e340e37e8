// Each rule's edges: what excuses a device, and what a rule does without its evidence.
#include <limits>
#include <random>

#include "common/model/labels.h"
#include "tests/findings/figures.h"

namespace clbench::test {
namespace {

using testing::AllOf;
using testing::AnyOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

TEST(NonblockingBlocks, GivesOneFindingForAllSizesAndDirections) {
  Figures figures;
  for (const std::string size : {"16MiB", "128MiB", "512MiB"}) {
    figures.nonblocking("direction=h2d,memory=pageable,size=" + size, 0.089, 0.011);
    figures.nonblocking("direction=d2h,memory=pageable,size=" + size, 0.089, 0.011);
  }
  EXPECT_THAT(figures.verdicts(), ElementsAre("warning nonblocking-blocks"));
  EXPECT_EQ(labels_key(sorted(figures.finding("nonblocking-blocks").labels())), "memory=pageable");
}

TEST(NonblockingBlocks, IgnoresShortTransfersAndLooseShares) {
  Figures figures;
  figures.nonblocking("direction=h2d,memory=pinned,size=4KiB", 8e-6, 10e-6);
  figures.nonblocking("direction=h2d,memory=pinned,size=4MiB", 50e-6, 60e-6);
  loosen(figures.add("enqueue_share", "direction=h2d,memory=pinned,size=64MiB", 0.6), 0.02, 0.9);
  EXPECT_THAT(figures.verdicts(), IsEmpty());
}

TEST(NonblockingBlocks, DoesNotRecommendPinnedMemoryThatBlocksToo) {
  Figures figures;
  figures.nonblocking("direction=h2d,memory=pageable,size=64MiB", 0.02, 0.0002);
  figures.nonblocking("direction=h2d,memory=pinned,size=64MiB", 0.02, 0.0002);
  EXPECT_THAT(figures.finding("nonblocking-blocks").advice(), HasSubstr("no remedy here (99%)"));
}

TEST(NoHostOverlap, IsANoteWhereAFlushCuresIt) {
  Figures figures;
  figures.add("host_overlap", "direction=h2d,memory=pinned,size=16MiB,flush=false", 0.01);
  figures.add("host_overlap", "direction=h2d,memory=pinned,size=16MiB,flush=true", 0.98);
  EXPECT_THAT(figures.verdicts(), ElementsAre("note no-host-overlap"));
  EXPECT_THAT(figures.finding("no-host-overlap").advice(),
              AllOf(HasSubstr("clFlush"), HasSubstr("98%")));
}

Figures serial_kernel() {
  Figures figures;
  figures.overlap("compute_overlap", "direction=h2d,memory=pinned,size=16MiB,queues=two", 3e-3,
                  3e-3, 5.9e-3);
  return figures;
}

TEST(NoComputeOverlap, WarnsWhenTwoQueuesAreSerial) {
  Figures figures = serial_kernel();
  EXPECT_THAT(figures.verdicts(), ElementsAre("warning no-compute-overlap"));
  EXPECT_THAT(figures.finding("no-compute-overlap").advice(), HasSubstr("No variant in this run"));
  figures.add("compute_overlap", "direction=h2d,memory=pinned,size=16MiB,queues=out_of_order", 0.9);
  EXPECT_THAT(figures.verdicts(), ElementsAre("note no-compute-overlap"));
  EXPECT_THAT(figures.finding("no-compute-overlap").advice(), HasSubstr("out-of-order queue"));
}

TEST(NoComputeOverlap, IsANoteWhereNormalOrDisturbed) {
  std::array<Figures, 3> excused = {serial_kernel(), serial_kernel(), serial_kernel()};
  excused[0].device.set_type(v1::DEVICE_TYPE_CPU);
  excused[1].device.set_unified_memory(true);
  excused[2].result.set_contended(true);
  for (const Figures& figures : excused) {
    EXPECT_THAT(figures.verdicts(), ElementsAre("note no-compute-overlap"));
  }
}

TEST(NoComputeOverlap, NeedsTheWholeIntervalToBeLow) {
  Figures figures = serial_kernel();
  loosen(*figures.result.mutable_measurements(0), -0.5, 0.8);
  EXPECT_THAT(figures.verdicts(), IsEmpty());
}

TEST(NoComputeOverlap, QuotesNoisyFiguresWithCare) {
  Figures figures = serial_kernel();
  figures.result.mutable_measurements(0)->mutable_timeline()->set_together_seconds(3.5e-3);
  loosen(figures.add("compute_overlap",
                     "direction=h2d,memory=pinned,size=16MiB,queues=out_of_order", 1),
         0, 1);
  const v1::Finding finding = figures.finding("no-compute-overlap");
  EXPECT_THAT(finding.message(), Not(HasSubstr("together")));
  EXPECT_THAT(finding.advice(), AllOf(HasSubstr("too loose to tell"), Not(HasSubstr("Use "))));
}

TEST(PageableSlow, NeedsAClearGapAtALargeSize) {
  Figures figures;
  figures.add("bandwidth", "direction=h2d,memory=pageable,size=4KiB", 0.1e9);
  figures.add("bandwidth", "direction=h2d,memory=pinned,size=4KiB", 0.4e9);
  loosen(figures.add("bandwidth", "direction=d2h,memory=pageable,size=64MiB", 5e9), 3e9, 9e9);
  figures.add("bandwidth", "direction=d2h,memory=pinned,size=64MiB", 10e9);
  EXPECT_THAT(figures.verdicts(), IsEmpty());
}

TEST(PageableSlow, SaysWhenStagingDoesNotHelp) {
  Figures figures;
  figures.add("bandwidth", "direction=h2d,memory=pageable,size=64MiB", 5e9);
  figures.add("bandwidth", "direction=h2d,memory=pinned,size=64MiB", 10e9);
  figures.add("bandwidth", "direction=h2d,memory=staged,size=64MiB", 4e9);
  EXPECT_THAT(figures.finding("pageable-slow").advice(), HasSubstr("does not help (4.00 GB/s)"));
}

// Free maps and unmaps of a buffer whose plain transfer takes 10 ms.
Figures free_maps(const std::string& kernel_wrote, double next_kernel) {
  Figures figures;
  figures.add("copy_time", "direction=h2d,size=64MiB", 10e-3);
  figures.add("copy_time", "direction=d2h,size=64MiB", 10e-3);
  figures.add("kernel_time", "allocation=alloc_host,size=64MiB", 2e-3);
  for (const std::string access : {"read", "write"}) {
    const std::string labels =
        "allocation=alloc_host,use=warm,size=64MiB,kernel_wrote=" + kernel_wrote +
        ",access=" + access;
    figures.add("map_time", labels, 20e-6);
    figures.add("unmap_time", labels, 20e-6);
    figures.add("next_kernel_time", labels, access == "write" ? next_kernel : 2e-3);
  }
  return figures;
}

TEST(ZeroCopy, ReportsTheTimeOfAFreeMap) {
  const Figures figures = free_maps("true", 2e-3);
  EXPECT_THAT(figures.verdicts(), ElementsAre("note zero-copy"));
  EXPECT_THAT(figures.finding("zero-copy").message(), HasSubstr("20.0 µs"));
}

TEST(ZeroCopy, IsNotClaimedOfABufferThatNoKernelWrote) {
  EXPECT_THAT(free_maps("false", 2e-3).verdicts(), IsEmpty());
}

TEST(ZeroCopy, IsNotClaimedOfADriverThatCopiesBeforeTheNextKernel) {
  EXPECT_THAT(free_maps("true", 12e-3).verdicts(), IsEmpty());
}

TEST(SlowMap, FindsASlowCopyHiddenInTheNextKernel) {
  const Figures figures = free_maps("true", 50e-3);
  EXPECT_THAT(figures.verdicts(), ElementsAre("warning slow-map"));
  EXPECT_THAT(figures.finding("slow-map").message(), HasSubstr("puts off its copy"));
  EXPECT_THAT(figures.finding("slow-map").advice(),
              HasSubstr("clEnqueueWriteBuffer with pinned memory: 10.0 ms"));
}

TEST(SlowMap, IsANoteWhereAnotherAllocationIsFast) {
  Figures figures;
  figures.add("copy_time", "direction=h2d,size=64MiB", 2e-3);
  const std::string labels = "access=write,kernel_wrote=true,size=64MiB,allocation=";
  figures.add("unmap_time", labels + "use_host,use=warm", 12e-3);
  figures.add("unmap_time", labels + "alloc_host,use=warm", 2.1e-3);
  figures.add("unmap_time", labels + "alloc_host,use=first", 40e-3);
  EXPECT_THAT(figures.verdicts(), ElementsAre("note slow-map"));
  EXPECT_THAT(figures.finding("slow-map").advice(),
              HasSubstr("CL_MEM_ALLOC_HOST_PTR buffer: the same step takes 2.10 ms"));
}

TEST(SlowMap, FindsAMappingThatIsSlowToRead) {
  Figures figures;
  figures.add("access_time", "access=read,use=warm,size=64MiB,allocation=alloc_host", 300e-3);
  figures.add("access_time", "access=read,use=warm,size=64MiB,allocation=use_host", 8e-3);
  EXPECT_THAT(figures.finding("slow-map").message(), HasSubstr("reads the mapping"));
}

TEST(WriteMapReadsBack, IsNotClaimedOfASlowRoundTrip) {
  Figures figures;
  figures.add("copy_time", "direction=d2h,size=1MiB", 200e-6);
  figures.add("map_time", "access=write,use=warm,size=1MiB,allocation=device", 130e-6);
  v1::Measurement& unmap =
      figures.add("unmap_time", "access=read,use=warm,size=1MiB,allocation=device", 110e-6);
  EXPECT_THAT(figures.verdicts(), IsEmpty());
  unmap.set_value(15e-6);
  EXPECT_THAT(figures.verdicts(), ElementsAre("note write-map-reads-back"));
}

TEST(DispatchBound, IsNotClaimedOfACopyFarAboveItsCeiling) {
  Figures figures;
  figures.add("work_item_rate", "local_size=32", 85.7e3);
  figures.add("offset_copy_bandwidth", "local_size=32,offset=0", 140e6);
  EXPECT_THAT(figures.verdicts(), IsEmpty());
}

TEST(DispatchBound, WarnsOnlyIfLargerGroupsAreKnownNotToHelp) {
  Figures figures;
  figures.result.set_narrowed(true);
  figures.add("work_item_rate", "local_size=32", 7.5e8);
  figures.add("offset_copy_bandwidth", "local_size=32,offset=0", 6e9);
  EXPECT_THAT(figures.verdicts(), ElementsAre("note dispatch-bound"));
  figures.add("work_item_rate", "local_size=128", 7.5e8);
  figures.add("offset_copy_bandwidth", "local_size=128,offset=0", 6e9);
  EXPECT_THAT(figures.verdicts(), ElementsAre("warning dispatch-bound"));
}

TEST(EventTimer, FlagsTicksConstantsAndAnEndBeforeTheStart) {
  for (const auto& [ratio, words] : {std::pair(42.0, "42x the time"),
                                     {1 / 42.0, "2.4% of the time"},
                                     {1e-7, "0% of the time"},
                                     {-1.0, "ends before it starts"}}) {
    Figures figures;
    figures.add("timer_agreement", "command=kernel", ratio);
    EXPECT_THAT(figures.verdicts(), ElementsAre("warning event-timer-unreliable"));
    EXPECT_THAT(figures.finding("event-timer-unreliable").message(), HasSubstr(words));
  }
}

TEST(EventTimer, IsBlamedForAWithheldTimeOnlyIfItCouldBeChecked) {
  Figures figures;
  v1::Measurement& dispatch = figures.add("dispatch_time", "", 0);
  dispatch.clear_value();
  dispatch.set_status(v1::STATUS_FAILED);
  dispatch.set_withheld(true);
  dispatch.set_reason("withheld: an event shows 848 s");
  EXPECT_THAT(figures.verdicts(), ElementsAre("note event-timer-unreliable"));
  v1::Measurement& check = figures.add("timer_agreement", "command=kernel", 0.95);
  EXPECT_THAT(figures.verdicts(), ElementsAre("warning event-timer-unreliable"));
  EXPECT_THAT(figures.finding("event-timer-unreliable").message(), HasSubstr("848 s"));
  check.set_status(v1::STATUS_UNSUPPORTED);
  EXPECT_THAT(figures.verdicts(), IsEmpty());
}

TEST(EventTimer, IsNotBlamedForABusyHost) {
  Figures figures;
  figures.add("timer_agreement", "command=write", 0.95);
  EXPECT_THAT(figures.verdicts(), IsEmpty());
  loosen(figures.add("timer_agreement", "command=kernel", 0.15), 0.05, 0.9);
  EXPECT_THAT(figures.verdicts(), ElementsAre("note event-timer-unreliable"));
}

TEST(EventTimer, IsNotBlamedForAWaitOnASharedDevice) {
  Figures figures;
  figures.result.set_contended(true);
  figures.add("timer_agreement", "command=kernel", 0.004);
  EXPECT_THAT(figures.verdicts(), ElementsAre("note event-timer-unreliable"));
  figures.add("timer_agreement", "command=write", 42);
  EXPECT_THAT(figures.verdicts(), ElementsAre("warning event-timer-unreliable"));
}

TEST(EventTimer, IsNotBlamedForAFreeMapOnACpu) {
  Figures figures;
  figures.device.set_type(v1::DEVICE_TYPE_CPU);
  figures.add("timer_agreement", "command=unmap", 0.001);
  EXPECT_THAT(figures.verdicts(), ElementsAre("note event-timer-unreliable"));
  figures.add("timer_agreement", "command=kernel", 0.001);
  EXPECT_THAT(figures.verdicts(), ElementsAre("warning event-timer-unreliable"));
}

TEST(FinishReturnsEarly, NeedsOneEarlyReturn) {
  Figures figures;
  v1::Measurement& share = figures.add("early_finish_share", "", 0);
  EXPECT_THAT(figures.verdicts(), IsEmpty());
  share.set_value(0.05);
  EXPECT_THAT(figures.verdicts(), ElementsAre("warning finish-returns-early"));
}

TEST(Link, FlagsATransferFasterThanItsCeiling) {
  Figures figures;
  figures.link(8, 16, 8, 16);
  figures.add("bandwidth", "direction=bidirectional,memory=pinned,size=64MiB", 24e9);
  figures.add("bandwidth", "direction=d2d,size=64MiB", 400e9);
  EXPECT_THAT(figures.verdicts(), IsEmpty());
  figures.add("bandwidth", "direction=h2d,memory=pinned,size=64MiB", 24e9);
  EXPECT_THAT(figures.verdicts(), ElementsAre("warning above-link-limit"));
  EXPECT_THAT(figures.finding("above-link-limit").message(), HasSubstr("at most 15.8 GB/s"));
  figures.device.set_unified_memory(true);
  EXPECT_THAT(figures.verdicts(), IsEmpty());
}

TEST(Link, FlagsLostLanesButNotASlotThatIsNarrowByDesign) {
  Figures figures;
  figures.link(16, 8, 16, 8);
  EXPECT_THAT(figures.verdicts(), IsEmpty());
  figures.link(16, 8, 16, 16);
  EXPECT_THAT(figures.verdicts(), ElementsAre("warning link-degraded"));
  EXPECT_THAT(figures.finding("link-degraded").message(),
              HasSubstr("15.8 GB/s each way instead of 31.5 GB/s"));
}

TEST(Link, TellsARestingLinkFromASlowOne) {
  Figures figures;
  figures.link(2.5, 16, 16, 16);
  EXPECT_THAT(figures.verdicts(), ElementsAre("note link-degraded"));
  figures.add("bandwidth", "direction=h2d,memory=pinned,size=64MiB", 3.2e9);
  EXPECT_THAT(figures.verdicts(), ElementsAre("warning link-degraded"));
  figures.add("bandwidth", "direction=d2h,memory=pinned,size=64MiB", 26e9);
  EXPECT_THAT(figures.verdicts(), IsEmpty());
}

TEST(Throttled, WarnsOfHeatAndNotesAPowerCap) {
  Figures figures;
  v1::Context& context = *figures.result.mutable_context();
  context.set_throttled(true);
  context.add_throttle_reasons("power cap");
  context.set_max_core_clock_hertz(2e9);
  context.set_core_clock_hertz(0.8e9);
  EXPECT_THAT(figures.verdicts(), ElementsAre("warning throttled"));
  context.set_core_clock_hertz(1.7e9);
  EXPECT_THAT(figures.verdicts(), ElementsAre("note throttled"));
  context.add_throttle_reasons("temperature");
  context.set_temperature_celsius(91);
  EXPECT_THAT(figures.verdicts(), ElementsAre("warning throttled"));
  EXPECT_THAT(figures.finding("throttled").message(), HasSubstr("91 °C"));
}

TEST(Noisy, CountsOnlyLooseHeadlines) {
  Figures figures;
  loosen(figures.add("enqueue_time", "", 5e-6), 2e-6, 9e-6);
  v1::Measurement& tiny = figures.add("enqueue_share", "memory=pinned,size=64MiB", 0.005);
  loosen(tiny, 0.002, 0.01);
  tiny.set_headline(true);
  EXPECT_THAT(figures.verdicts(), IsEmpty());
  figures.result.mutable_measurements(0)->set_headline(true);
  EXPECT_THAT(figures.verdicts(), ElementsAre("note noisy"));
}

// Drops, empties or replaces about half of the rows.
Figures damaged(std::mt19937& random) {
  Figures figures = h200();
  const std::array odd = {0.0,
                          -1.0,
                          1e-9,
                          1e9,
                          std::numeric_limits<double>::quiet_NaN(),
                          std::numeric_limits<double>::infinity()};
  for (v1::Measurement& row : *figures.result.mutable_measurements()) {
    const auto choice = random() % 8;
    if (choice == 0) row.Clear();
    if (choice == 1) row.set_status(v1::STATUS_UNSUPPORTED);
    if (choice == 2) row.mutable_labels()->erase("size");
    if (choice == 3) row.set_value(odd.at(random() % odd.size()));
  }
  return figures;
}

TEST(Findings, StayWellFormedWhateverIsMissing) {
  std::mt19937 random(1);
  int seen = 0;
  for (int round = 0; round < 300; ++round) {
    const Figures figures = damaged(random);
    for (const v1::Finding& finding : findings::judge(figures.device, figures.result)) {
      ++seen;
      EXPECT_THAT(finding.evidence(), Not(IsEmpty()));
      for (const std::string& text : {finding.message(), finding.advice()}) {
        EXPECT_THAT(text,
                    AllOf(testing::EndsWith("."), Not(AnyOf(HasSubstr("inf"), HasSubstr("nan")))));
      }
    }
  }
  EXPECT_GT(seen, 100);
}

TEST(Findings, NeverWarnMoreForWiderIntervalsOrFewerRows) {
  std::mt19937 random(2);
  for (int round = 0; round < 300; ++round) {
    Figures figures = h200();
    figures.result.set_narrowed(true);
    for (v1::Measurement& row : *figures.result.mutable_measurements()) {
      const double truth = row.value();
      const double spread = std::uniform_real_distribution(1.0, 5.0)(random);
      loosen(row, truth / spread, truth * spread);
      row.set_value(std::uniform_real_distribution(row.ci_low(), row.ci_high())(random));
      if (random() % 4 == 0) row.Clear();
    }
    EXPECT_THAT(figures.verdicts(),
                testing::Each(AnyOf(testing::StartsWith("note"), "warning nonblocking-blocks",
                                    "warning pageable-slow")));
  }
}

}  // namespace
}  // namespace clbench::test
