#!/usr/bin/env bash
# Makes a release in dist/: an archive for each platform, SHA256SUMS and B3SUMS. It publishes nothing.
# Usage: [DIST=FOLDER] ./dist.sh [--key MINISIGN_SECRET_KEY] [TARGET...]
#
# It runs on Debian for x86-64, and CONTRIBUTING.md says what it needs. One commit and one set of tools give the same bytes.
set -euo pipefail
export LC_ALL=C TZ=UTC
umask 022
key=
if [[ ${1:-} == --key ]]; then
    key=$(realpath -e "${2:?--key needs a file}")
    shift 2
fi
dist=$(realpath -m "${DIST:-$(dirname "$0")/dist}")
cd "$(dirname "$0")"
if [[ $key && -e .git && $(git status --porcelain) ]]; then
    echo 'A signed release must be that of a commit, and git status shows changes.' >&2
    exit 1
fi
native=x86_64-unknown-linux-gnu
(($#)) || set -- $native aarch64-unknown-linux-gnu x86_64-pc-windows-gnu
version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
date=@${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct)}
builds=${CARGO_TARGET_DIR:-target}
sysroot=$(rustc --print sysroot)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

build() {
    local flags=(
        -Ctarget-feature=+crt-static
        "--remap-path-prefix=$PWD=b3sum"
        "--remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}=cargo"
        "--remap-path-prefix=$sysroot=rust"
    )
    case $1 in
        # Packed, the relocations take fewer pages to read at each start.
        "$native") flags+=(-Cforce-unwind-tables=no '-Clink-arg=-Wl,--icf=all,-z,pack-relative-relocs') ;;
        aarch64-*) flags+=(-Cstrip=symbols -Cforce-unwind-tables=no -Clinker=aarch64-linux-gnu-gcc) ;;
        *-windows-*) flags+=(-Cstrip=symbols '-Clink-arg=-Wl,--no-insert-timestamp') ;;
    esac
    local cargo=(cargo)
    # Where the standard library for a target is not installed, it is built from source.
    [[ -d $sysroot/lib/rustlib/$1 ]] || cargo=(env RUSTC_BOOTSTRAP=1 cargo '-Zbuild-std=std,panic_abort')
    CARGO_ENCODED_RUSTFLAGS=$(IFS=$'\x1f' && echo "${flags[*]}") "${cargo[@]}" build --locked --profile dist --target "$1"
}

# The licences of all that is linked in: the crates, and the system's libraries.
licences() {
    local crate licence folder file texts
    cargo tree --locked --target "$1" --edges normal,no-proc-macro --prefix none --format '{p}' | cut -d ' ' -f 1,2 >"$scratch/linked"
    cargo metadata --locked --format-version 1 --filter-platform "$1" |
        jq -r --rawfile linked "$scratch/linked" '.packages[] | "\(.name) v\(.version)" as $crate
            | select(.source and ($linked | split("\n") | index($crate)))
            | [$crate, "\(.license) \(.repository // "")", (.manifest_path | rtrimstr("/Cargo.toml"))] | @tsv' |
        sort | while IFS=$'\t' read -r crate licence folder; do
            printf '\n======== %s: %s\n\n' "$crate" "$licence"
            find "$folder" -maxdepth 2 -type f -iregex '.*/\(licen[cs]e\|copying\|copyright\|notice\|unlicense\)[^/]*' -print0 |
                sort -z | xargs -0 -r cat
        done
    case $1 in
        *-windows-*) texts=(/usr/share/doc/mingw-w64-common/copyright) ;;
        *) texts=(/usr/share/doc/libc6/copyright /usr/share/common-licenses/LGPL-2.1) ;;
    esac
    for file in "${texts[@]}"; do
        printf '\n======== The C library: %s\n\n' "${file##*/}"
        cat "$file"
    done
}

pack() {
    local name=b3sum-$version-${1/-unknown/} suffix=''
    name=${name/-pc/}
    name=${name%-gnu}
    [[ $1 != *-windows-* ]] || suffix=.exe
    local root=$scratch/$name
    install -D -t "$root/bin" "$builds/$1"/dist/{b3sum,b3tree}$suffix
    # That build keeps its symbols, for the check on its kernels.
    [[ $1 != "$native" ]] || strip "$root"/bin/*
    DESTDIR='' ./install.sh --no-programs "$root"
    [[ ! $suffix ]] || install -D -m 644 -t "$root/share/powershell" completions/*.ps1
    licences "$1" >"$root/share/doc/b3sum/LICENSES-THIRD-PARTY.txt"
    install -m 644 "$sysroot/share/doc/rust/COPYRIGHT-library.html" "$root/share/doc/b3sum/LICENSES-RUST.html"
    find "$root" -exec touch --date "$date" {} +
    if [[ $suffix ]]; then
        (cd "$scratch" && find "$name" -type f | sort | zip -q -9 -X "dist/$name.zip" -@)
    else
        tar -c -C "$scratch" --format=ustar --sort=name --owner=0 --group=0 --numeric-owner "$name" |
            gzip -9 --no-name >"$scratch/dist/$name.tar.gz"
    fi
}

mkdir "$scratch/dist"
build $native
for target; do
    build "$target"
    pack "$target"
done
b3sum=$(realpath "$builds/$native/dist/b3sum")
(
    cd "$scratch/dist"
    archives=(b3sum-*)
    for list in SHA256SUMS B3SUMS; do
        "$b3sum" "${archives[@]}" -o $list
    done
    [[ ! $key ]] || minisign -S -s "$key" -m SHA256SUMS B3SUMS
)
mkdir -p "$dist"
rm -f "$dist"/{b3sum-*.{tar.gz,zip},{SHA256,B3}SUMS{,.minisig}}
mv "$scratch"/dist/* "$dist"
ls -l "$dist"
