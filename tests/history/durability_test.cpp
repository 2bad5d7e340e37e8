// The file outlives upgrades, kills, full disks and other writers.
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "client/history/packing.h"
#include "client/history/schema.h"
#include "client/history/store.h"
#include "common/model/findings.h"
#include "common/model/json.h"
#include "common/os/files.h"
#include "common/text/errors.h"
#include "embedded/version1.json.h"
#include "embedded/version1.sql.h"
#include "tests/history/nights.h"
#include "tests/support/process.h"

namespace clbench::history {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

// The child's exit status is what `work` returns, or 99 if it throws.
pid_t in_child(const std::function<int()>& work) {
  const pid_t child = ::fork();
  if (child < 0) throw std::runtime_error("cannot fork");
  if (child > 0) return child;
  try {
    std::_Exit(work());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    std::_Exit(99);
  }
}

int status_of(pid_t child) {
  int status = 0;
  ::waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

class HistoryFile : public testing::Test {
 protected:
  void execute(std::string_view statements) const {
    Database(path, Database::Mode::kWrite).execute(std::string(statements));
  }

  std::string query(std::string_view sql) const {
    Database database(path, Database::Mode::kRead);
    Rows rows = database.query(sql);
    return rows.next() ? rows.text(0) : "";
  }

  void expect_sound() const {
    EXPECT_EQ(query("PRAGMA integrity_check"), "ok");
    EXPECT_EQ(query("PRAGMA foreign_key_check"), "");
  }

  // Returns how many hosts of the night are stored, and checks that each is whole.
  int whole_hosts(int night) const {
    const v1::Report report = lab.report(night);
    const auto page = Store(path, Access::kRead).run(report.run_id());
    if (!page) return 0;
    for (int i = 0; i < page->report.hosts_size(); ++i) {
      EXPECT_EQ(serialize(page->report.hosts(i)), serialize(report.hosts(i)));
    }
    return page->report.hosts_size();
  }

  // Calls `stored` after each host.
  void record(int night, const std::function<void()>& stored = [] {}) const {
    const v1::Report report = lab.report(night);
    Store store(path, Access::kWrite);
    for (int i = 0; i < report.hosts_size(); ++i) {
      store.record(report, report.hosts(i), {.position = static_cast<std::size_t>(i)});
      stored();
    }
  }

  void migrate_with(const std::vector<std::string_view>& further) const {
    std::vector<std::string_view> steps(migrations().begin(), migrations().end());
    steps.insert(steps.end(), further.begin(), further.end());
    Database database(path, Database::Mode::kWrite);
    migrate(database, steps);
  }

  test::Nights lab{.hosts = 3};
  test::TempFolder folder;
  std::string path = folder / "history.db";
};

using Migration = HistoryFile;

// version1.sql is a dump of a history that version 1 of the schema wrote, and version1.json the
// report of its last run. Neither may ever be edited: every release must read them.
TEST_F(Migration, AVersion1HistoryOpensWhole) {
  execute(test::version1_sql);
  v1::Report expected;
  from_json(test::version1_json, expected);
  for (v1::Host& host : *expected.mutable_hosts()) fill_in_audiences(host);
  const Store reader(path, Access::kRead);
  EXPECT_EQ(serialize(reader.run(reader.resolve("latest"))->report), serialize(expected));
  EXPECT_EQ(reader.open_alerts().size(), 2);
  EXPECT_EQ(query("PRAGMA user_version"), "1") << "reading changes nothing";

  Store store(path, Access::kWrite);
  EXPECT_EQ(query("PRAGMA user_version"), std::to_string(migrations().size()));
  EXPECT_EQ(store.runs().total(), 2);
  EXPECT_EQ(store.open_alerts().size(), 2);
  store.retire_host(expected.hosts(0).name(), Time());
  EXPECT_EQ(reader.retired_hosts().size(), 1);
  store.restore_host(expected.hosts(0).name());
  EXPECT_EQ(serialize(store.run(store.resolve("latest"))->report), serialize(expected));
  EXPECT_EQ(store.resolve("baseline"), store.resolve("previous"));

  EXPECT_EQ(store.baselines().accepted_size(), 1);
  EXPECT_EQ(store.series({.metric = "round_trip"}).series(0).points_size(), 2);
  EXPECT_EQ(store.import(expected).results(), 0);
  EXPECT_EQ(store.import(lab.report(0)).results(), 6);
  expect_sound();
}

TEST_F(Migration, TakesOnlyTheMissingStepsAndKeepsTheData) {
  execute(test::version1_sql);
  const std::string results = query("SELECT count(*) FROM results");
  const std::vector<std::string_view> further = {"ALTER TABLE runs ADD COLUMN remark TEXT",
                                                 "UPDATE runs SET remark = 'migrated'"};
  migrate_with(further);
  migrate_with(further);
  EXPECT_EQ(query("PRAGMA user_version"), std::to_string(migrations().size() + 2));
  EXPECT_EQ(query("SELECT count(*) FROM runs WHERE remark = 'migrated'"), "2");
  EXPECT_EQ(query("SELECT count(*) FROM results"), results);
}

TEST_F(Migration, AFailingStepUndoesAllOfThem) {
  record(0);
  EXPECT_THROW(migrate_with({"DELETE FROM details", "DROP TABLE visits; UPDATE absent SET x = 1"}),
               StoreError);
  EXPECT_EQ(query("PRAGMA user_version"), std::to_string(migrations().size()));
  EXPECT_EQ(whole_hosts(0), 3);
}

TEST_F(HistoryFile, FromANewerReleaseIsRefusedUntouched) {
  record(0);
  // The newer release died, so that its last change is still in the log.
  ASSERT_EQ(status_of(in_child([&]() -> int {
              Database database(path, Database::Mode::kWrite);
              database.execute("PRAGMA user_version = 1000");
              std::_Exit(0);
            })),
            0);
  const auto bytes = [&] {
    return os::read_file(path, kGiB) + os::read_file(log_path(path), kGiB);
  };
  const std::string before = bytes();
  for (const Access access : {Access::kRead, Access::kWrite}) {
    EXPECT_THAT([&] { Store(path, access); },
                ThrowsMessage<UsageError>(AllOf(HasSubstr("newer clbench"), HasSubstr("1000"))));
    EXPECT_TRUE(bytes() == before);
  }
}

TEST_F(HistoryFile, UpgradedByAnotherProcessIsNoLongerWritten) {
  Store store(path, Access::kWrite);
  migrate_with({"CREATE TABLE more (x)"});
  EXPECT_THAT([&] { store.import(lab.report(0)); }, ThrowsMessage<UsageError>(HasSubstr("newer")));
  EXPECT_EQ(query("SELECT count(*) FROM runs"), "0");
}

TEST_F(HistoryFile, OfAnotherKindIsRefusedUntouched) {
  execute("CREATE TABLE recipes (name TEXT)");
  const std::string notes = folder.write("notes.txt", std::string(2000, 'x'));
  for (const std::string& file : {path, notes}) {
    const std::string before = os::read_file(file, kGiB);
    EXPECT_THAT([&] { Store(file, Access::kWrite); }, ThrowsMessage<UsageError>(HasSubstr(file)));
    EXPECT_TRUE(os::read_file(file, kGiB) == before);
  }
}

TEST_F(HistoryFile, KeepsEveryFinishedHostThroughAKill) {
  lab.hosts = 400;
  for (int night = 0; night < 8; ++night) {
    std::array<int, 2> pipe{};
    ASSERT_EQ(::pipe(pipe.data()), 0);
    const pid_t writer = in_child([&] {
      record(night, [&] { std::ignore = ::write(pipe[1], "+", 1); });
      return ::pause();
    });
    ::close(pipe[1]);
    int finished = 0;
    for (char mark = 0; ::read(pipe[0], &mark, 1) == 1;) {
      if (++finished == 1 + 20 * night) ::kill(writer, SIGKILL);
    }
    ::close(pipe[0]);
    ASSERT_EQ(status_of(writer), 128 + SIGKILL);
    EXPECT_GE(whole_hosts(night), finished);
    expect_sound();
  }
}

// A limit on the size of files fails a write as a full disk does, and needs no privileges.
TEST_F(HistoryFile, KeepsEveryFinishedHostOnAFullDisk) {
  lab.hosts = 200;
  record(0);
  const int finished = status_of(in_child([&] {
    std::signal(SIGXFSZ, SIG_IGN);
    const rlimit limit{2 * kMiB, 2 * kMiB};
    ::setrlimit(RLIMIT_FSIZE, &limit);
    int count = 0;
    try {
      record(1, [&] { ++count; });
    } catch (const StoreError& error) {
      if (error.out_of_space()) return count;
    }
    return 0;
  }));
  ASSERT_THAT(finished, AllOf(testing::Gt(0), testing::Lt(99)));
  EXPECT_EQ(whole_hosts(0), 200);
  EXPECT_EQ(whole_hosts(1), finished);
  expect_sound();
  EXPECT_EQ(Store(path, Access::kWrite).import(lab.report(1)).hosts(), 200 - finished);
  EXPECT_EQ(whole_hosts(1), 200);
}

TEST_F(HistoryFile, TakesSeveralWritersFromItsCreationOn) {
  lab.hosts = 50;
  // Two of them store the same run.
  const std::array nights = {0, 1, 2, 2};
  std::array<pid_t, nights.size()> writers{};
  std::ranges::transform(nights, writers.begin(), [&](int night) {
    return in_child([&] {
      record(night);
      return 0;
    });
  });
  for (const pid_t writer : writers) EXPECT_EQ(status_of(writer), 0);
  for (const int night : {0, 1, 2}) EXPECT_EQ(whole_hosts(night), 50);
  EXPECT_EQ(query("SELECT count(*) FROM results"), "300");
  expect_sound();
}

TEST_F(HistoryFile, IsReadWhileAWriterHoldsIt) {
  record(0);
  Database database(path, Database::Mode::kWrite);
  const Transaction unfinished(database, Transaction::Kind::kWrite);
  database.execute("DELETE FROM details");
  EXPECT_EQ(whole_hosts(0), 3);
}

TEST_F(HistoryFile, GivesUpItsLogWhereHostsShareItOnceNobodyElseHasItOpen) {
  const auto adopt_as_shared = [&] { Database(path, Database::Mode::kWrite).adopt(true); };
  {
    Store other(path, Access::kWrite);
    other.import(test::Nights().report(0));
    adopt_as_shared();
    EXPECT_EQ(query("PRAGMA journal_mode"), "wal");
  }
  EXPECT_TRUE(Database(path, Database::Mode::kFrozen).uses_log());
  adopt_as_shared();
  EXPECT_FALSE(Database(path, Database::Mode::kFrozen).uses_log());
  EXPECT_FALSE(fs::exists(log_path(path)));
  EXPECT_EQ(query("SELECT count(*) FROM runs"), "1");
  expect_sound();
}

}  // namespace
}  // namespace clbench::history
