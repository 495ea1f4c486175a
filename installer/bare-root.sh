# shellcheck shell=bash
# Makes bare Debian 12 roots, and runs commands in them. For sourcing, as root, with $roots set to
# the folder that holds them.

: "${roots:?}"

# Mounts and processes live in namespaces that end with the command. So nothing outlasts it, even
# after an interrupt, and a root can always be removed safely.
isolated() { unshare --mount --pid --fork --kill-child "$@"; }

debian_mirror() {
  # shellcheck disable=SC2016  # apt's own fields
  apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Codename: bookworm' | sed -n 1p
}

# Prints the host's settings for reaching an index, as a pip.conf, and copies the certificates.
pip_settings() {
  local root=$1 key value settings
  settings=$(python3 -m pip config list 2>/dev/null || true)
  echo '[global]'
  for key in index-url extra-index-url trusted-host proxy cert; do
    # The environment's settings are listed first, and win.
    value=$(sed -n "s/^[^.]*\.$key='\(.*\)'$/\1/p" <<<"$settings" | sed -n '1s/\\n/ /g;1p')
    [[ -n $value ]] || continue
    if [[ $key == cert ]]; then
      install -m 644 "$value" "$root/etc/pip-certificates.pem"
      value=/etc/pip-certificates.pem
    fi
    echo "$key = $value"
  done
}

# A root reaches its packages the way that the host does.
copy_network_settings() {
  local root=$1
  cp -L /etc/resolv.conf /etc/hosts "$root/etc/"
  apt-config dump | { grep -E '^Acquire::(https?::Proxy|Check-)' || true; } >"$root/etc/apt/apt.conf.d/90host"
  pip_settings "$root" >"$root/etc/pip.conf"
}

make_cached_root() {
  local mirror=${DEBIAN_MIRROR:-$(debian_mirror)} partial=$roots/bare.partial
  rm -rf --one-file-system "$partial"
  isolated debootstrap --variant=minbase bookworm "$partial" ${mirror:+"$mirror"}
  rm -f "$partial"/var/cache/apt/archives/*.deb
  mv "$partial" "$roots/bare"
}

# new_root NAME: a fresh one, with an account called "user".
new_root() {
  local root=$roots/${1:?}
  [[ -d $roots/bare ]] || make_cached_root
  rm -rf --one-file-system "$root"
  cp -a "$roots/bare" "$root"
  copy_network_settings "$root"
  # A recommended package would hide a missing dependency.
  printf '%s\n' 'APT::Install-Recommends "false";' 'APT::Get::Assume-Yes "true";' \
    'Dpkg::Use-Pty "false";' 'Dpkg::Options:: "--force-unsafe-io";' >"$root/etc/apt/apt.conf.d/90bare"
  inside "$1" root 'useradd --create-home --shell /bin/bash user && apt-get update -qq'
}

# inside NAME root|user SCRIPT: runs it in that account's home, with none of the host's environment
# but its proxies.
inside() {
  local root=$roots/$1 account=$2 script=$3 name
  local variables=(HOME=/home/user PATH=/usr/local/bin:/usr/bin:/bin)
  [[ $account == root ]] && variables=(HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin DEBIAN_FRONTEND=noninteractive)
  for name in http_proxy https_proxy no_proxy; do
    [[ -v $name ]] && variables+=("$name=${!name}")
  done
  isolated --mount-proc="$root/proc" chroot --userspec="$account:$account" "$root" \
    /usr/bin/env -i LANG=C.UTF-8 "${variables[@]}" bash -euo pipefail -c "cd; $script" </dev/null
}
