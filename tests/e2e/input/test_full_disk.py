"""A history on a small file system, in a mount namespace of this test's own, with no byte free."""

import contextlib
import ctypes
import json
import lzma
import os
import shutil
import sqlite3
import subprocess
from pathlib import Path

from client import ClientTest, report

RELEASED = Path(__file__).parents[2] / "release/f2577aa/stored/state/clbench/history.db.xz"
CLONE_NEWNS, CLONE_NEWUSER = 0x20000, 0x10000000
SKIPPED = 77


def setUpModule():
    probe = ["unshare", "--map-root-user", "--mount", "mount", "-t", "tmpfs", "none", "/tmp"]
    if subprocess.run(probe, capture_output=True, check=False).returncode != 0:
        print("may not mount a file system", flush=True)
        os._exit(SKIPPED)
    user, group = os.getuid(), os.getgid()
    assert ctypes.CDLL(None).unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"0 {user} 1")
    Path("/proc/self/gid_map").write_text(f"0 {group} 1")


class FullDisk(ClientTest):
    def setUp(self):
        super().setUp()
        self.disk = self.home / "disk"
        self.disk.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "none", self.disk], check=True)
        self.addCleanup(subprocess.run, ["umount", "--lazy", self.disk], check=True)
        self.db = self.disk / "history.db"

    def nights(self, count=6):
        for night in range(count):
            self.record(report(night, hosts=20, sizes=200))

    def fill(self, but=0):
        with open(self.disk / "filler", "ab", buffering=0) as filler:
            with contextlib.suppress(OSError):
                while filler.write(bytes(4096)):
                    pass
            filler.truncate(filler.tell() - but)

    def forget_log(self):
        for suffix in ("-wal", "-shm"):
            Path(f"{self.db}{suffix}").unlink()

    def expect_reading_and_pruning(self, check=0):
        runs = self.json(0, "history")["runs"]
        newest = self.json(0, "show")
        self.assertTrue(self.json(check, "check")["checked"])
        with self.serving() as get:
            self.assertEqual(json.loads(get("/api/v1/runs"))["total"], len(runs))
            self.assertIn("clbench_", get("/metrics"))
            self.fill()
            pruned = self.json(0, "history", "prune", "--keep", "1")
            self.assertGreater(pruned["results"], 0)
            self.assertEqual(json.loads(get("/api/v1/runs"))["total"], len(runs) - pruned["runs"])
        self.assertGreater(shutil.disk_usage(self.disk).free, 0)
        self.assertEqual(self.json(0, "show"), newest)
        (self.disk / "filler").unlink()
        with contextlib.closing(sqlite3.connect(self.db)) as database:
            self.assertEqual(database.execute("PRAGMA integrity_check").fetchall(), [("ok",)])
        self.record(report(50))

    def test_filled_by_another_program(self):
        self.nights()
        self.fill()
        self.expect_reading_and_pruning()

    def test_with_no_room_for_the_index_of_the_log(self):
        self.nights()
        self.forget_log()
        self.fill()
        self.expect_reading_and_pruning()

    def test_filled_by_the_history_with_commits_left_in_its_log(self):
        self.nights()
        self.fill(but=400_000)
        for night in range(6, 40):
            importer = self.start("import", "-")
            importer.communicate(json.dumps(report(night, hosts=20, sizes=200)))
            if importer.returncode != 0:
                break
        self.assertEqual(importer.returncode, 1)
        self.assertGreater(Path(f"{self.db}-wal").stat().st_size, 0)
        Path(f"{self.db}-shm").unlink()
        self.fill()
        self.assertEqual(self.json(0, "history")["total"], night)
        self.expect_reading_and_pruning()

    def test_with_a_rollback_journal(self):
        self.nights()
        with contextlib.closing(sqlite3.connect(self.db)) as database:
            database.execute("PRAGMA journal_mode = DELETE")
        self.fill()
        self.expect_reading_and_pruning()

    def test_with_no_room_to_migrate_schema_1(self):
        self.db.write_bytes(lzma.decompress(RELEASED.read_bytes()))
        # It is too small to have a page to spare, so its results get a long tail.
        with contextlib.closing(sqlite3.connect(self.db)) as database, database:
            database.execute("UPDATE details SET rest = rest || zeroblob(20000)")
        self.fill()
        self.expect_reading_and_pruning(check=3)

    def test_a_write_fails_and_says_why(self):
        self.nights(1)
        self.forget_log()
        self.fill()
        done = self.client(1, "import", "-", stdin=json.dumps(report(1)))
        self.assertRegex(done.stderr, "disk is full|No space left")
