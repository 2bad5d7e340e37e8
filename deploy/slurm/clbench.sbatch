#!/bin/bash
# Measures one node and leaves its report as REPORTS/<node>.json, for `clbench-client import`.
# clbench-slurm submits it once for each node. By hand:
#   sbatch --nodelist=gpu-07 --gres=gpu:4 clbench.sbatch REPORTS [arguments of 'run']
#SBATCH --job-name=clbench
#SBATCH --nodes=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=30
#SBATCH --no-requeue
#SBATCH --signal=B:INT@90
set -euo pipefail

reports=${1:?usage: sbatch clbench.sbatch REPORTS [arguments of run]}
shift
report=$reports/${SLURMD_NODENAME:?this script runs under sbatch}.json
partial=$report.$SLURM_JOB_ID.partial
mkdir -p "$reports"

# Home folders are often shared between nodes, and an agent's state belongs to one.
XDG_STATE_HOME=$(mktemp -d)
export XDG_STATE_HOME
trap 'rm -rf "$XDG_STATE_HOME" "$partial"' EXIT

# Job control keeps SIGINT alive in a background command. Slurm sends that signal shortly before
# the time limit, and the client answers by reporting what it has.
set -m
"${CLBENCH_CLIENT:-clbench-client}" --local --no-record --format json --output "$partial" run "$@" &
client=$!
trap 'kill -INT "$client" 2>/dev/null || true' INT TERM
status=0
# A signal ends a wait before the client has ended.
while wait "$client" && status=0 || status=$?; kill -0 "$client" 2>/dev/null; do :; done

# A failed run has a report too. The rename keeps readers from ever seeing half of one.
if [[ -s $partial ]]; then
  chmod a+r "$partial"
  mv "$partial" "$report"
fi
exit "$status"
