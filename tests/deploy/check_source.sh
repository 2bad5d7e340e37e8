# shellcheck shell=bash disable=SC2154
# On the smallest Debian 12, as a user with sudo: clone the last commit, run the quick start,
# install, and use the installed programs with the clone gone.

base_layer
root=$work/root
overlay "$work/upper" "$root" "$roots/base"
git clone --quiet --bare "$checkout" "$root/srv/clbench.git"
quietly in_root "$root" sh -ec 'apt-get update; apt-get install -y --no-install-recommends git sudo
  rm -r /var/lib/apt/lists/*
  useradd --create-home --shell /bin/bash user
  echo "user ALL=(ALL) NOPASSWD: ALL" >/etc/sudoers.d/user
  chown -R user: /srv/clbench.git'
as_user() { in_root "$root" runuser --login user --command "set -e; $1"; }

say "Installing and building, which takes some minutes"
expect "the quick start prints a table" 0 'GB/s' as_user \
  'git clone --quiet file:///srv/clbench.git; clbench/deploy/quickstart.sh'
quietly as_user 'sudo cmake --install clbench/build; sudo rm -rf clbench'
expect "the installed client measures" 0 'GB/s' as_user 'cd /; clbench-client run transfer --profile quick'
