# shellcheck shell=bash disable=SC2154,SC2016
# Follows docs/lab-setup.md as a new administrator would, then looks at the lab that it made.

# What the page asks for at the start: an account with ssh and sudo, and the packages at hand.
add_administrator() {
  local host
  for host in "${host_names[@]}"; do
    on "$host" useradd --create-home --shell /bin/bash admin
    on "$host" sh -c 'echo "admin ALL=(ALL) NOPASSWD: ALL" >/etc/sudoers.d/admin'
  done
  as admin lab-head 'cp /srv/packages/*.deb .; mkdir -m 700 .ssh
    ssh-keygen -q -t ed25519 -N "" -f .ssh/id_ed25519
    ssh-keyscan -t ed25519 lab-01 lab-02 lab-03 >.ssh/known_hosts 2>/dev/null'
  for host in lab-01 lab-02 lab-03; do
    as admin lab-head 'cat .ssh/id_ed25519.pub' |
      as admin "$host" 'mkdir -m 700 .ssh; cat >.ssh/authorized_keys'
  done
}

follow_page() {
  local block
  read_blocks "$checkout/docs/lab-setup.md"
  for block in "${blocks[@]}"; do
    # The one departure from the page: the test hosts share this machine's cores.
    block=${block/profile = \"standard\"/profile = \"quick\"}
    say "${block%%$'\n'*} ..."
    quietly as admin lab-head "$block"
    if [[ -n ${CLBENCH_TEST_VERBOSE:-} ]]; then cat "$work/output"; fi
  done
}

api() { on lab-head curl --fail --silent "http://127.0.0.1:9632$1"; }
query() { api "$1" | jq --raw-output --compact-output "$2"; }
agent_status() { on "$1" sh -c 'cat /proc/$(systemctl show -P MainPID clbench-agent)/status'; }
answers() { as admin lab-head "clbench-client --host $1 devices"; }

inspect_results() {
  expect "the dashboard has all seven benchmarks of each host" 0 \
    '^\{"lab-01":7,"lab-02":7,"lab-03":7\}$' query /api/v1/latest \
    '[.hosts[] | {(.name): [.devices[0].benchmarks[] | select(.status == "STATUS_OK")] | length}] | add'
  expect "the page is served" 0 '<html' api /
  expect "the metrics name each host" 0 'host="lab-03"' api /metrics
  expect "the timer has its new time" 0 '04:30:00' on lab-head systemctl list-timers clbench-nightly.timer
  eventually "the renewed agent answers" answers lab-02
  as admin lab-head 'clbench-client --host lab-02 run launch --profile quick --format json' >"$work/run.json"
  expect "a person's run reaches the dashboard's history" 0 'lab-02' \
    api "/api/v1/runs/$(jq --raw-output .run_id "$work/run.json")"
}

inspect_security() {
  expect "the agent has no privilege" 0 'CapEff:.0{16}.*NoNewPrivs:.1.*Seccomp:.2' agent_status lab-01
  expect "the agent runs as its own user" 0 '^clbench-agent$' on lab-01 ps -o user:20= -C clbench-agent
  expect "the driver caches kernels inside the sandbox" 0 '\.so' \
    on lab-01 find /var/cache/clbench-agent -name '*.so' -print -quit
  expect "a key is closed to other users" 1 'Permission denied' as admin lab-01 'cat /etc/clbench/agent/tls.key'
  expect "a client without TLS is refused" 1 'TLS' as admin lab-head 'clbench-client --insecure --host lab-01 devices'
  expect "the dashboard is closed to other hosts" 7 '' on lab-01 curl --silent http://lab-head:9632/healthz
}

# No test host has a GPU, so a copy of /dev/zero with a GPU node's name and owner stands in for one.
inspect_device_access() {
  on lab-01 sh -ec 'mkdir /dev/dri; mknod -m 660 /dev/dri/renderD128 c 1 5; chgrp render /dev/dri/renderD128
    mkdir /run/systemd/system/clbench-agent.service.d
    printf "[Service]\nExecStartPre=sh -c \": <>/dev/dri/renderD128\"\n" >/run/systemd/system/clbench-agent.service.d/test.conf
    systemctl daemon-reload'
  expect "the unit can open a render node" 0 '' on lab-01 systemctl restart clbench-agent
}

inspect_faults() {
  on lab-03 systemctl stop clbench-agent
  expect "the agent stops cleanly" 0 '^success$' on lab-03 systemctl show -P Result clbench-agent
  on lab-head sed -i '/^profile/a benchmarks = ["launch"]' /etc/clbench/lab.toml
  expect "a missing host fails the nightly unit" 1 '' on lab-head systemctl start clbench-nightly
  expect "its status is that of an alert" 0 '^3$' on lab-head systemctl show -P ExecMainStatus clbench-nightly
  expect "the dashboard names the host" 0 'lab-03' query /api/v1/alerts '.alerts[].host'

  on lab-01 systemctl kill --signal=KILL clbench-agent
  eventually "a killed agent comes back" answers lab-01
  expect "it still has its results" 0 '"transfer"' as admin lab-head 'clbench-client --host lab-01 latest --format json'

  local before
  before=$(on lab-02 systemctl show -P InvocationID clbench-agent)
  quietly on lab-02 sh -c 'dpkg --install /srv/packages/clbench-agent_*.deb'
  eventually "an upgraded agent answers" answers lab-02
  expect "an upgrade restarts the agent" 0 '' test "$before" != "$(on lab-02 systemctl show -P InvocationID clbench-agent)"
  quietly on lab-head apt-get purge --yes clbench-client
  expect "removal stops the dashboard" 7 '' api /healthz
  expect "a purge keeps the history" 0 '' on lab-head test -s /var/lib/clbench/history.db
}

host_layers
add_package_cache
make_network
for host in "${host_names[@]}"; do
  make_host "$host"
  boot_host "$host"
done
add_administrator
follow_page
inspect_results
inspect_security
inspect_device_access
inspect_faults
