# shellcheck shell=bash disable=SC2154
# Assertions for the checks that run.sh starts. The first to fail ends its check.

say() { echo "--- $*"; }

fail() {
  local host
  for host in "${!init_pid[@]}"; do
    echo "The end of the journal of $host:"
    on "$host" journalctl --lines 25 --output short --no-hostname _SYSTEMD_SLICE=system.slice || true
  done >&2
  echo "FAILED: $*" >&2
  exit 1
}

# Shows a command's output only if it fails.
quietly() {
  "$@" >"$work/output" 2>&1 || fail "$* gave status $?:"$'\n'"$(tail -n 40 "$work/output")"
}

# expect WHAT STATUS PATTERN COMMAND... wants that exit status, and output that matches.
expect() {
  local what=$1 wanted=$2 pattern=$3 status=0
  shift 3
  output=$("$@" 2>&1) || status=$?
  [[ $status == "$wanted" && $output =~ $pattern ]] ||
    fail "$what: wanted status $wanted and /$pattern/ from '$*', got status $status:"$'\n'"$output"
  echo "ok: $what"
}

# eventually WHAT COMMAND... tries until the command succeeds.
eventually() {
  local what=$1 limit=$((SECONDS + ${CLBENCH_TEST_PATIENCE:-180}))
  shift
  until "$@" >"$work/output" 2>&1; do
    ((SECONDS < limit)) || fail "$what: gave up on '$*':"$'\n'"$(tail -n 20 "$work/output")"
    sleep 1
  done
}

# Sets $blocks to the page's code blocks that are marked `sh`.
read_blocks() {
  mapfile -d '' blocks < <(awk '/^```/ && inside { inside = 0; printf "%c", 0; next }
    inside { print } /^```sh$/ { inside = 1 }' "$1")
  ((${#blocks[@]} > 0)) || fail "$1 has no commands"
}
