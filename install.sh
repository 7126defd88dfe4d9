#!/bin/sh
# Builds both programs, and installs them with their man pages, completions and docs.
# Usage: [DESTDIR=STAGING] ./install.sh [--static | --no-programs] PREFIX
#
# With --static, on Linux, the programs need no library, and so run in an empty container or from a rescue disk.
set -eu
target='' builds=yes
if [ "${1:-}" = --no-programs ]; then
    shift
    builds=
elif [ "${1:-}" = --static ]; then
    shift
    # Naming the target keeps the flag from the compiler's own plug-ins, which cannot be static.
    target=${CARGO_BUILD_TARGET:-$(rustc --print host-tuple)}
    export RUSTFLAGS="${RUSTFLAGS:-} -C target-feature=+crt-static"
fi
prefix=${DESTDIR:-}${1:?usage: ./install.sh [--static | --no-programs] PREFIX}
source=$(dirname "$0")

put() {
    mkdir -p "$prefix/share/$2"
    install -m 644 "$source/$1" "$prefix/share/$2/$3"
}

[ -z "$builds" ] || cargo install --locked --no-track --force --path "$source" --root "$prefix" ${target:+--target "$target"}
for program in b3sum b3tree; do
    put "man/$program.1" man/man1 "$program.1"
    put "completions/$program.bash" bash-completion/completions "$program"
    put "completions/_$program" zsh/site-functions "_$program"
    put "completions/$program.fish" fish/vendor_completions.d "$program.fish"
done
for page in "$source"/README.md "$source"/CHANGELOG.md "$source"/CONTRIBUTING.md "$source"/LICENSE-*; do
    put "${page##*/}" doc/b3sum "${page##*/}"
done
for page in "$source"/docs/*; do
    put "docs/${page##*/}" doc/b3sum/docs "${page##*/}"
done
