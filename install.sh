#!/bin/sh
# Builds both programs, and installs them with their man pages and completions.
# Usage: [DESTDIR=STAGING] ./install.sh PREFIX
set -eu
prefix=${DESTDIR:-}${1:?usage: ./install.sh PREFIX}
source=$(dirname "$0")

put() {
    mkdir -p "$prefix/share/$2"
    install -m 644 "$source/$1" "$prefix/share/$2/$3"
}

cargo install --locked --no-track --force --path "$source" --root "$prefix"
for program in b3sum b3tree; do
    put "man/$program.1" man/man1 "$program.1"
    put "completions/$program.bash" bash-completion/completions "$program"
    put "completions/_$program" zsh/site-functions "_$program"
    put "completions/$program.fish" fish/vendor_completions.d "$program.fish"
done
