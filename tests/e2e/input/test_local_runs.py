"""A local run leaves no folder behind, however it ends."""

import fcntl
import time

from client import ClientTest


class LocalRuns(ClientTest):
    def setUp(self):
        super().setUp()
        self.runtime = self.home / "run"
        self.runtime.mkdir()
        self.environment.update(XDG_RUNTIME_DIR=str(self.runtime), TMPDIR=str(self.runtime),
                                CLBENCH_LOCK_FILE=str(self.home / "lock"))

    def test_nothing_is_left_for_a_kill_to_leave(self):
        made = self.runtime.stat().st_mtime_ns
        time.sleep(0.02)
        run = self.start("run", "--profile", "thorough")
        while run.poll() is None and (self.runtime.stat().st_mtime_ns == made
                                      or any(self.runtime.iterdir())):
            time.sleep(0.01)
        self.assertIsNone(run.poll(), "the folder lasted as long as the run")
        run.kill()
        run.wait()
        self.assertEqual(list(self.runtime.iterdir()), [])

    def test_the_next_run_clears_what_a_kill_during_the_start_left(self):
        for name in ("clbench-killed", "clbench-living"):
            (self.runtime / name).mkdir()
            (self.runtime / name / "client.lock").touch()
        (self.runtime / "clbench-others").mkdir()
        with open(self.runtime / "clbench-living/client.lock") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self.client(0, "benchmarks")
        self.assertEqual(sorted(path.name for path in self.runtime.iterdir()),
                         ["clbench-living", "clbench-others"])
