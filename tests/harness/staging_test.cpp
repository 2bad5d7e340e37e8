#include "server/harness/staging.h"

#include <gmock/gmock.h>

#include <random>

#include "server/harness/pattern_memory.h"
#include "server/worker/discovery.h"

namespace clbench {
namespace {

TEST(Staging, MovesEveryWordWhateverTheRingAndTheThreads) {
  constexpr Bytes kPage = 4 * kKiB;
  constexpr Bytes kLargest = 200 * kPage;
  Session session(load_driver("libpocl.so.2").at(0));
  const DeviceBlock device = DeviceBlock::plain(session, kLargest);
  const HostBlock pageable = allocate_pageable(kLargest);
  const HostBlock pinned = allocate_pinned(session, kLargest);
  std::mt19937 random(3);
  const auto pick = [&](unsigned most) { return std::uniform_int_distribution(1U, most)(random); };
  for (Word key = 1; key <= 60; ++key) {
    const Staging staging{pick(session.crew().size()), pick(4) * kPage,
                          key % 2 == 0 ? Stores::kCached : Stores::kStreaming};
    const Words data = pageable.words.first(words_in(pick(200) * kPage));
    // Every third ring lies where streaming stores cannot reach.
    const Words ring = pinned.words.subspan(key % 3 == 0 ? 1 : 0,
                                            words_in(staging.chunk + (pick(40) - 1) * kPage));
    SCOPED_TRACE(key);
    const auto copy = [&](Direction direction) {
      fill_poison(ring);
      staged_copy(session.crew(), {direction, data, ring, device, session.queue()}, staging);
    };
    fill_pattern(data, 0, key);
    copy(Direction::kToDevice);
    fill_poison(data);
    device.read(session.queue(), 0, data).wait();
    ASSERT_EQ(find_mismatch(data, 0, key), std::nullopt);
    fill_poison(data);
    copy(Direction::kToHost);
    ASSERT_EQ(find_mismatch(data, 0, key), std::nullopt);
  }
}

TEST(Staging, EndsEveryThreadWhenACallFails) {
  Session session(load_driver("libpocl.so.2").at(0));
  const DeviceBlock too_small = DeviceBlock::plain(session, kMiB);
  const HostBlock pageable = allocate_pageable(4 * kMiB);
  const HostBlock ring = allocate_pinned(session, 256 * kKiB);
  for (const Direction direction : {Direction::kToDevice, Direction::kToHost}) {
    const StagedRoute route{direction, pageable.words, ring.words, too_small, session.queue()};
    EXPECT_THROW(staged_copy(session.crew(), route, {2, 64 * kKiB}), cl::Error);
    session.drain();
  }
}

TEST(Staging, IsTunedToTheFastestNumberOfThreads) {
  for (const int fastest : {4, 8, 12, 16}) {
    const Staging staging = tune_staging(128 * kMiB, 16, 1, [&](const Staging& tried) {
      return Seconds(1 + std::abs(static_cast<int>(tried.threads) - fastest));
    });
    EXPECT_EQ(staging.threads, fastest);
  }
  const auto alike = [](const Staging& /*tried*/) { return Seconds(1); };
  EXPECT_THAT(tune_staging(4 * kKiB, 16, 1, alike),
              testing::FieldsAre(1, 4 * kKiB, Stores::kCached));
}

#ifdef __SSE2__
TEST(Staging, DoesNotJudgeAKindOfStoreByItsFirstCopy) {
  Stores last = Stores::kCached;
  const Staging staging = tune_staging(128 * kMiB, 16, 1, [&](const Staging& tried) {
    if (std::exchange(last, tried.stores) != tried.stores) return Seconds(5);
    return Seconds(tried.stores == Stores::kStreaming ? 3 : 4);
  });
  EXPECT_EQ(staging.stores, Stores::kStreaming);
}
#endif

}  // namespace
}  // namespace clbench
