# shellcheck shell=bash
# rustup puts cargo on PATH only for login shells.
[ ! -x "$HOME/.cargo/bin/cargo" ] || export PATH="$PATH:$HOME/.cargo/bin"
# One case is of edition 2024, which Debian 12's plain cargo package is too old for.
command -v cargo >/dev/null || apt_install cargo-web
