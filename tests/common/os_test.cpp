#include <fcntl.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include "common/os/files.h"
#include "common/os/process.h"
#include "common/os/signals.h"
#include "common/os/sockets.h"
#include "tests/support/process.h"

namespace clbench::os {
namespace {

std::string end_of(const std::string& script, const std::vector<int>& descriptors = {}) {
  const ProcessId child = spawn({"/bin/sh", "-c", script}, descriptors);
  std::optional<std::string> end;
  EXPECT_TRUE(test::eventually([&] { return (end = reap(child)).has_value(); }));
  return end.value_or("");
}

TEST(Spawn, TellsASignalFromAnExitStatus) {
  EXPECT_EQ(end_of("exit 11"), "exited with status 11");
  EXPECT_EQ(end_of("kill -TERM $$"), "was killed by SIGTERM (Terminated)");
}

TEST(Spawn, PassesOnNoIgnoredSignalAndNoOtherDescriptor) {
  set_usual_signals();
  EXPECT_THAT(end_of("kill -PIPE $$"), testing::HasSubstr("SIGPIPE"));
  const os::Descriptor inheritable(::fcntl(kStderr, F_DUPFD, 40));
  EXPECT_EQ(end_of("test -e /proc/$$/fd/" + std::to_string(inheritable.get())),
            "exited with status 1");
}

TEST(Spawn, GivesEachDescriptorItsPlaceEvenIfTheNumbersCross) {
  const os::Descriptor first = memory_file("first");
  const os::Descriptor second = memory_file("second");
  ASSERT_LT(second.get(), 10);
  std::vector<int> places(10, -1);
  places[first.get()] = second.get();
  places[second.get()] = first.get();
  end_of(
      "echo one >&" + std::to_string(first.get()) + "; echo two >&" + std::to_string(second.get()),
      places);
  EXPECT_EQ(read_tail(second.get(), 100), "one\n");
  EXPECT_EQ(read_tail(first.get(), 3), "wo\n");
}

TEST(Spawn, MakesAGroupOrASession) {
  for (const Apart apart : {Apart::kGroup, Apart::kSession}) {
    const ProcessId child = spawn({"/bin/sleep", "60"}, {}, apart);
    EXPECT_EQ(::getpgid(child), child);
    EXPECT_EQ(::getsid(child), apart == Apart::kSession ? child : ::getsid(0));
    kill_group(child);
    wait_for_end(child);
  }
}

TEST(Spawn, NamesAProgramThatIsMissing) {
  EXPECT_THAT([] { output_of({"/no/such/program"}); },
              testing::ThrowsMessage<std::system_error>(
                  testing::HasSubstr("/no/such/program: No such file")));
}

TEST(Waiting, TellsInputFromAHangUp) {
  Pipe pipe;
  EXPECT_FALSE(wait_for(pipe.reader.get(), Event::kReadable, Seconds(0.001)));
  os::write_all(pipe.writer.get(), "x");
  EXPECT_TRUE(wait_for(pipe.reader.get(), Event::kReadable));
  EXPECT_FALSE(wait_for(pipe.reader.get(), Event::kHangUp, Seconds(0.001)));
  pipe.writer = os::Descriptor();
  EXPECT_TRUE(wait_for(pipe.reader.get(), Event::kHangUp));
}

TEST(Feeding, EndsAProgramThatTakesTooLong) {
  EXPECT_EQ(feed({"/bin/sleep", "600"}, "", Seconds(0.05)), "it did not end in time");
  EXPECT_EQ(feed({"/bin/grep", "-qx", "input"}, "input\n", Seconds(60)), "");
}

TEST(SharedLock, SaysWhetherItIsHeldOrOutOfReach) {
  const test::TempFolder folder;
  const os::Descriptor held = try_lock_shared(folder / "lock");
  EXPECT_TRUE(held);
  EXPECT_FALSE(try_lock_shared(folder / "lock"));
  EXPECT_EQ(last_error(), std::errc::operation_would_block);
  EXPECT_FALSE(try_lock_shared(folder / "absent/lock"));
  EXPECT_EQ(last_error(), std::errc::no_such_file_or_directory);
}

TEST(IpAddresses, ComeBackInTheirShortestForm) {
  EXPECT_EQ(ip_text(ip_bytes("0:0::0001")), "::1");
  EXPECT_EQ(ip_text(ip_bytes("127.0.0.1")), "127.0.0.1");
  EXPECT_EQ(ip_bytes("010.1"), "");
}

}  // namespace
}  // namespace clbench::os
