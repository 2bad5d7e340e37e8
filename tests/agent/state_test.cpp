// The agent's files, after every flipped bit and every cut.
#include "common/os/files.h"
#include "server/agent/store.h"
#include "server/protocol/frames.h"
#include "tests/agent/fixture.h"

namespace clbench::agent {
namespace {

using test::proto;
using testing::ElementsAre;
using testing::HasSubstr;

class StateFiles : public testing::Test {
 protected:
  StateFiles() {
    for (const v1::Device& device : host.devices()) store.update_latest(host, device);
  }

  // Calls `check` with each bit of the file flipped in turn.
  void flip_each_bit(const std::string& name, const std::function<void()>& check) const {
    const std::string whole = os::read_file(folder / name, kMiB);
    for (std::size_t bit = 0; bit < 8 * whole.size() && !HasFailure(); ++bit) {
      SCOPED_TRACE(bit);
      std::string bytes = whole;
      bytes[bit / 8] = static_cast<char>(bytes[bit / 8] ^ (1 << (bit % 8)));
      folder.write(name, bytes);
      check();
    }
  }

  // How many results there are, each of which must be as it was stored.
  int sound_results(const v1::Host& read) const {
    int count = 0;
    for (const v1::Device& device : read.devices()) {
      for (const v1::BenchmarkResult& result : device.benchmarks()) {
        EXPECT_EQ(result.measurements().at(0).value(), device.id() == "a" ? 1.5 : 2.5);
        ++count;
      }
    }
    return count;
  }

  const v1::Host host = proto<v1::Host>(R"(
      devices {id: 'a' benchmarks {name: 'x' measurements {value: 1.5}}
                       benchmarks {name: 'y' measurements {value: 1.5}}}
      devices {id: 'b' benchmarks {name: 'x' measurements {value: 2.5}}})");
  test::TempFolder folder;
  Store store{folder.path(), 1};
};

TEST_F(StateFiles, AFlippedBitInLatestIsNamedAndCostsOneResultAtMost) {
  flip_each_bit("latest", [&] {
    const v1::Host read = store.latest();
    EXPECT_THAT(read.notes(), ElementsAre(HasSubstr("latest is damaged")));
    EXPECT_GE(sound_results(read), 2);
  });
  store.update_latest(host, host.devices(0));
  EXPECT_THAT(store.latest().notes(), testing::IsEmpty());
}

TEST_F(StateFiles, ACutInLatestIsNamedAndWhatCameBeforeIsServed) {
  const std::string whole = os::read_file(folder / "latest", kMiB);
  for (std::size_t size = 0; size < whole.size(); ++size) {
    folder.write("latest", whole.substr(0, size));
    const v1::Host read = store.latest();
    EXPECT_THAT(read.notes(), ElementsAre(HasSubstr("latest is damaged"))) << size;
    EXPECT_GE(sound_results(read), size > host.ByteSizeLong() + 16 ? 2 : 0) << size;
  }
}

TEST_F(StateFiles, ARunWithAFlippedBitIsNeitherListedNorServed) {
  store.save_run({proto<v1::RunInfo>("run_id: 'r'"),
                  {proto<v1::RunResponse>("finished {host {name: 'h'}}").SerializeAsString()}});
  ASSERT_EQ(store.list_runs().size(), 1);
  flip_each_bit("runs/r.run", [&] {
    EXPECT_FALSE(store.load_run("r"));
    EXPECT_TRUE(store.list_runs().empty());
  });
}

TEST_F(StateFiles, AreReadByTheFirstReleaseAndTheOtherWayRound) {
  const std::string header = "clbench-latest 1\n";
  FrameReader reader{.input = os::read_file(folder / "latest", kMiB).substr(header.size())};
  v1::Host read;
  ASSERT_TRUE(reader.take(read));
  EXPECT_EQ(sound_results(read), 3);

  folder.write("latest", header + frame(read));
  EXPECT_EQ(sound_results(store.latest()), 3);
  EXPECT_THAT(store.latest().notes(), testing::IsEmpty());
}

}  // namespace
}  // namespace clbench::agent
