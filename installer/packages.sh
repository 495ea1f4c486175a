# shellcheck shell=bash
# The system packages that Kernelpad needs, and how they are installed. For sourcing.

# shellcheck disable=SC2034  # read by the scripts that source this
build_packages=(
  g++ cmake ninja-build xz-utils
  qt6-base-dev qt6-svg-dev qt6-qpa-plugins libqt6sql6-sqlite libgl-dev libqscintilla2-qt6-dev
  libcli11-dev libexpected-dev libiberty-dev librapidcheck-dev libstb-dev
  fonts-inter fonts-dejavu-core
)
# shellcheck disable=SC2034
packaging_packages=(dpkg-dev file python3)
# shellcheck disable=SC2034
editor_packages=(clangd-19 clang-format-19)
# shellcheck disable=SC2034
test_packages=(python3-pip bash-completion dbus-daemon "${editor_packages[@]}")

say() { printf 'bootstrap: %s\n' "$*" >&2; }

# install_packages NAME...
install_packages() {
  if ! command -v apt-get >/dev/null; then
    say "This system has no apt-get. Make sure that it has its own versions of: $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  say "Installing with apt-get: ${missing[*]}"
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      say "That takes root, and there is no sudo. Have them installed, then run this again."
      exit 3
    fi
    say "That takes root, so sudo may ask for your password."
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}"
}
