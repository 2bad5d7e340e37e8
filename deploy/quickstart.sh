#!/bin/bash
# From a fresh Debian 12 to a table: installs what is missing, builds into build/ and measures this
# machine. Arguments go to `clbench-client run`, in place of --profile quick.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

if [[ ${1:-} == --help ]]; then
  echo "usage: $0 [arguments of 'clbench-client run']"
  exit
fi

"$root/deploy/packages.sh" build device

# A folder that is already configured keeps its generator.
generator=()
[[ -f $root/build/CMakeCache.txt ]] || generator=(-G Ninja)
cmake -S "$root" -B "$root/build" "${generator[@]}" >&2
cmake --build "$root/build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" >&2

(($# > 0)) || set -- --profile quick
echo "Running $root/build/bin/clbench-client run $*" >&2
exec "$root/build/bin/clbench-client" run "$@"
