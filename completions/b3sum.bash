# shellcheck shell=bash
# Where this function offers nothing, bash completes file names.
_b3sum() {
    local subcommands='' subcommand='' option=$3 word flags words
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ $word == -- ]] && return
        [[ -z $subcommand && " $subcommands " == *" $word "* ]] && subcommand=$word
    done
    # Bash makes three words of --flag=value.
    if [[ ${COMP_WORDS[COMP_CWORD]} == = ]]; then
        option=$3=
    elif [[ $3 == = ]]; then
        option=${COMP_WORDS[COMP_CWORD - 2]}=
    elif [[ $3 == -[!-]?* ]]; then
        # Of several letters, only the last can take a value.
        option=-${3: -1}
    fi
    case $subcommand in
        '') flags='-a --algorithm -l --length -r --recursive -o --output --sidecar --dirhash --manifest --tee --verify --as --signed-by --signature --expect --passthrough -c --check --ignore-missing --only --audit --convert -w --warn --strict --strip-prefix --status --update --scrub --time-limit --accept-edits --accept --prune --dry-run --diff --restore-from -C --directory --exclude --gitignore -L --follow --files-from --files0-from -q --quiet --tag --no-names --json --base64 --raw -z --zero -b --binary -t --text --progress --color --keyed --key-file --key-format --derive-key --no-cache --num-threads --no-mmap --self-test --benchmark --bits --seek --salt --personal --tree --fanout --depth --leaf-size -h --help -V --version' ;;
    esac
    case $subcommand:$option in
        :-a=|:-a|:--algorithm=|:--algorithm) words='blake3 blake2b blake2s blake2bp blake2sp blake224 blake256 blake384 blake512 sha224 sha256 sha384 sha512 sha1 md5 crc32' ;;
        :-l=|:-l|:--length=|:--length) words='' ;;
        :-o=|:-o|:--output=|:--output) return ;;
        :--tee=|:--tee) return ;;
        :--as=|:--as) words='' ;;
        :--signed-by=|:--signed-by) return ;;
        :--signature=|:--signature) return ;;
        :--expect=|:--expect) words='' ;;
        :--only=|:--only) return ;;
        :--audit=|:--audit) compopt +o default -o dirnames 2>/dev/null; return ;;
        :--convert=|:--convert) return ;;
        :--strip-prefix=|:--strip-prefix) compopt +o default -o dirnames 2>/dev/null; return ;;
        :--update=|:--update) return ;;
        :--scrub=) words='' ;;
        :--time-limit=|:--time-limit) words='' ;;
        :--accept-edits=) words='' ;;
        :--accept=|:--accept) return ;;
        :--restore-from=|:--restore-from) compopt +o default -o dirnames 2>/dev/null; return ;;
        :-C=|:-C|:--directory=|:--directory) compopt +o default -o dirnames 2>/dev/null; return ;;
        :--exclude=|:--exclude) words='' ;;
        :--files-from=|:--files-from) return ;;
        :--files0-from=|:--files0-from) return ;;
        :--progress=) words='auto always never' ;;
        :--color=) words='auto always never' ;;
        :--key-file=|:--key-file) return ;;
        :--key-format=|:--key-format) words='raw hex' ;;
        :--derive-key=|:--derive-key) words='' ;;
        :--num-threads=|:--num-threads) words='' ;;
        :--bits=|:--bits) words='' ;;
        :--seek=|:--seek) words='' ;;
        :--salt=|:--salt) words='' ;;
        :--personal=|:--personal) words='' ;;
        :--fanout=|:--fanout) words='' ;;
        :--depth=|:--depth) words='' ;;
        :--leaf-size=|:--leaf-size) words='' ;;
        *)
            if [[ $2 == -* ]]; then
                words=$flags
            elif [[ -n $subcommands && -z $subcommand ]]; then
                words=$subcommands
            else
                return
            fi
            ;;
    esac
    compopt +o bashdefault +o default 2>/dev/null
    # shellcheck disable=SC2207 # These words have no spaces, and the bash of macOS has no mapfile.
    COMPREPLY=($(compgen -W "$words" -- "$2"))
}

complete -o bashdefault -o default -F _b3sum b3sum
