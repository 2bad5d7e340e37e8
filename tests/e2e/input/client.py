"""The real client in a home of its own, and made-up reports for it."""

import contextlib
import datetime
import json
import os
import subprocess
import tempfile
import unittest
import urllib.request
from pathlib import Path

CLIENT = Path(os.environ["CLBENCH_PROGRAMS"], "clbench-client")
START = datetime.datetime.now(datetime.UTC) - datetime.timedelta(hours=100)


def report(night=0, hosts=2, sizes=2):
    time = (START + datetime.timedelta(hours=night)).isoformat()
    figures = [{"metric": "bandwidth", "labels": {"size": str(4096 * (1 + size))}, "unit": "B/s",
                "status": "STATUS_OK", "better": "BETTER_HIGHER", "headline": size == 0,
                "value": 5e10, "ci_low": 4.9e10, "ci_high": 5.1e10} for size in range(sizes)]
    result = {"name": "transfer", "status": "STATUS_OK", "run_id": f"night-{night}",
              "measured_at": time, "measurements": figures}
    device = {"id": "gpu-0", "name": "Simulated GPU", "status": "STATUS_OK",
              "driver_version": "1.0", "benchmarks": [result]}
    return json.loads(json.dumps(
        {"schema_version": 1, "run_id": f"night-{night}", "started_at": time,
         "hosts": [{"name": f"lab-{1 + host}", "status": "STATUS_OK", "devices": [device]}
                   for host in range(hosts)]}))


def result_of(whole, host=0):
    return whole["hosts"][host]["devices"][0]["benchmarks"][0]


class ClientTest(unittest.TestCase):
    def setUp(self):
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.home / "clbench").mkdir()
        (self.home / "clbench/client.toml").touch()
        self.db = self.home / "history.db"
        self.environment = {"PATH": "/usr/bin:/bin", "HOME": str(self.home),
                            "XDG_CONFIG_HOME": str(self.home), "XDG_STATE_HOME": str(self.home)}

    def start(self, *arguments):
        process = self.enterContext(subprocess.Popen(
            [CLIENT, "--db", self.db, *arguments], env=self.environment, cwd=self.home, text=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE))
        self.addCleanup(process.kill)
        return process

    def client(self, status, *arguments, stdin=""):
        done = subprocess.run([CLIENT, "--db", self.db, *arguments], env=self.environment,
                              cwd=self.home, text=True, input=stdin, capture_output=True,
                              check=False)
        self.assertEqual(done.returncode, status, done.stdout[:2000] + done.stderr)
        return done

    def json(self, status, *arguments, stdin=""):
        return json.loads(self.client(status, *arguments, "--format", "json", stdin=stdin).stdout)

    def record(self, whole):
        return self.json(0, "import", "-", stdin=json.dumps(whole))

    @contextlib.contextmanager
    def serving(self):
        server = self.start("serve", "--listen", "127.0.0.1:0")
        url = server.stdout.readline().split()[-1]
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def get(path):
            with opener.open(url + path) as response:
                return response.read().decode()
        yield get
        server.kill()
        server.wait()
