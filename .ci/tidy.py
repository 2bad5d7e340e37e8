"""Runs clang-tidy on each source file of a build that has not already passed in its present form.

A pass is remembered as an empty file, named after a digest of the linter's version, its
configuration, the compiler's flags, and the source with every header that it includes. The
checkout's and the build's own locations are left out, so that all clones share one cache.
"""

import argparse
import functools
import hashlib
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# libstdc++ 12's own stable_sort calls a deprecated function. The compiler still reports ours.
TIDY = ["clang-tidy-22", "--quiet", "--extra-arg=-Wno-unknown-warning-option",
        "--extra-arg=-Wno-deprecated-declarations"]
UNUSED_ENTRY_LIFETIME_S = 30 * 24 * 3600


@functools.cache
def file_digest(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


class Build:
    """A configured build folder and the sources of its checkout."""

    def __init__(self, folder: Path, root: Path, jobs: int) -> None:
        self.folder = folder
        self.root = root
        database = folder / "compile_commands.json"
        self.commands: dict[Path, list[str]] = {}
        for entry in json.loads(database.read_text()):
            source = Path(entry["file"])
            if source.is_relative_to(root) and not source.is_relative_to(folder):
                self.commands.setdefault(source, []).append(entry["command"])

        # A file that fails to scan is absent from the answer, and clang-tidy then says why.
        scan = subprocess.run(
            ["clang-scan-deps-22", f"-compilation-database={database}", "-j", str(jobs),
             "-format=experimental-full"], capture_output=True, text=True, check=False)
        if not scan.stdout:
            raise SystemExit(f"clang-scan-deps failed: {scan.stderr}")
        self.inputs: dict[Path, set[str]] = {}
        for unit in json.loads(scan.stdout).get("translation-units", []):
            for command in unit["commands"]:
                source = Path(command["input-file"])
                self.inputs.setdefault(source, set()).update(command["file-deps"])

    def portable(self, text: str) -> str:
        return text.replace(str(self.folder), "<build>").replace(str(self.root), "<root>")

    def key(self, source: Path, linter: str) -> str | None:
        """Names all that the verdict on `source` depends on, or is None if that is unknown."""
        if source not in self.inputs:
            return None
        folders = [folder for folder in source.parents if folder.is_relative_to(self.root)]
        configs = {str(f / ".clang-tidy") for f in folders if (f / ".clang-tidy").exists()}
        files = [f"{self.portable(path)} {file_digest(path)}"
                 for path in self.inputs[source] | configs]
        parts = [linter, *map(self.portable, self.commands[source]), *sorted(files)]
        return hashlib.sha256("\n".join(parts).encode()).hexdigest()


def lint(build: Build, source: Path, entry: Path | None) -> bool:
    result = subprocess.run([*TIDY, "-p", str(build.folder), str(source)],
                            capture_output=True, text=True, errors="replace", check=False)
    if result.returncode != 0:
        print(result.stdout + result.stderr, end="", flush=True)
    elif entry:
        entry.touch()
    return result.returncode == 0


def forget_unused(cache: Path) -> None:
    for entry in cache.iterdir():
        if entry.stat().st_mtime < time.time() - UNUSED_ENTRY_LIFETIME_S:
            entry.unlink(missing_ok=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a folder with compile_commands.json")
    parser.add_argument("cache", type=Path, help="where passes are remembered")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)

    build = Build(options.build.absolute(), Path.cwd(), options.jobs)
    if not build.commands:
        print(f"{options.build} is not a build of {build.root}", file=sys.stderr)
        return 2
    # The lines after the first name the processor, which does not change a verdict.
    version = subprocess.check_output([TIDY[0], "--version"], text=True).splitlines()[0]
    pending: dict[Path, Path | None] = {}
    for source in build.commands:
        key = build.key(source, " ".join([version, *TIDY]))
        entry = options.cache / key if key else None
        if entry and entry.exists():
            entry.touch()
        else:
            pending[source] = entry

    with ThreadPoolExecutor(options.jobs) as pool:
        passed = list(pool.map(functools.partial(lint, build), pending, pending.values()))
    forget_unused(options.cache)
    print(f"clang-tidy: {len(pending)} linted, {len(build.commands) - len(pending)} unchanged, "
          f"{passed.count(False)} with findings")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
