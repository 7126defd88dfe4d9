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
        '') flags='-a --algorithm -l --length --bits --seek --keyed --key-file --key-format --derive-key -r --recursive -L --follow --exclude --gitignore --dirhash --manifest --files-from --files0-from -C --directory -o --output --sidecar --tee --tag --no-names --raw --base64 --json -z --zero -b --binary -t --text --progress --color -q --quiet -c --check --only --audit --convert --strip-prefix --expect --passthrough --ignore-missing --status -w --warn --strict --update --scrub --accept-edits --accept --prune --dry-run --diff --salt --personal --tree --fanout --depth --leaf-size --num-threads --no-mmap --no-cache --self-test --benchmark -h --help -V --version' ;;
    esac
    case $subcommand:$option in
        :-a=|:-a|:--algorithm=|:--algorithm) words='blake3 blake2b blake2s blake2bp blake2sp blake224 blake256 blake384 blake512 sha224 sha256 sha384 sha512 sha1 md5' ;;
        :-l=|:-l|:--length=|:--length) words='' ;;
        :--bits=|:--bits) words='' ;;
        :--seek=|:--seek) words='' ;;
        :--key-file=|:--key-file) return ;;
        :--key-format=|:--key-format) words='raw hex' ;;
        :--derive-key=|:--derive-key) words='' ;;
        :--exclude=|:--exclude) words='' ;;
        :--files-from=|:--files-from) return ;;
        :--files0-from=|:--files0-from) return ;;
        :-C=|:-C|:--directory=|:--directory) compopt +o default -o dirnames 2>/dev/null; return ;;
        :-o=|:-o|:--output=|:--output) return ;;
        :--tee=|:--tee) return ;;
        :--progress=) words='auto always never' ;;
        :--color=) words='auto always never' ;;
        :--only=|:--only) return ;;
        :--audit=|:--audit) compopt +o default -o dirnames 2>/dev/null; return ;;
        :--convert=|:--convert) return ;;
        :--strip-prefix=|:--strip-prefix) compopt +o default -o dirnames 2>/dev/null; return ;;
        :--expect=|:--expect) words='' ;;
        :--update=|:--update) return ;;
        :--scrub=) words='' ;;
        :--accept=|:--accept) return ;;
        :--salt=|:--salt) words='' ;;
        :--personal=|:--personal) words='' ;;
        :--fanout=|:--fanout) words='' ;;
        :--depth=|:--depth) words='' ;;
        :--leaf-size=|:--leaf-size) words='' ;;
        :--num-threads=|:--num-threads) words='' ;;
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
