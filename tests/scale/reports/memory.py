#!/usr/bin/python3
"""Peak memory of `show --format json` on a large report, from its file and from the history.

usage: memory.py CLIENT REPORT.json [HOSTS]

The report's first host is repeated. Exits with 1 above twice the size of the report.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TARGET = 2
MIB = 2**20


# A piece at a time, since a child's peak starts from the size of its parent.
def write_fleet(path, sample, count):
    host = sample.pop("hosts")[0]
    with open(path, "w") as file:
        file.write(json.dumps(sample)[:-1] + ', "hosts": [')
        for index in range(count):
            file.write("," * (index > 0) + json.dumps({**host, "name": f"lab-{index}"}, indent=1))
        file.write("]}")


def measure(command):
    start = time.monotonic()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"{command} failed")
    return usage.ru_maxrss * 1024, time.monotonic() - start


def main(client, sample, count="1000"):
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        write_fleet(report, json.loads(Path(sample).read_text()), int(count))
        size = report.stat().st_size
        command = [client, "--db", Path(folder, "history.db"), "--format", "json"]
        measure([*command, "import", report])
        print(f"{count} hosts, {size / 1e6:.0f} MB")
        worst = 0
        for name, arguments in (("from the file", [report]), ("from the history", ["latest"]),
                                ("with -o", [report, "-o", Path(folder, "out.json")])):
            peak, seconds = measure([*command, "show", *arguments])
            print(f"{name}: {peak / MIB:.0f} MiB, {peak / size:.2f} times, {seconds:.1f} s")
            worst = max(worst, peak / size)
    return worst > TARGET


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) in (3, 4) else __doc__)
