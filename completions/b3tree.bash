# shellcheck shell=bash
# Where this function offers nothing, bash completes file names.
_b3tree() {
    local subcommands='hash encode decode slice decode-slice verify repair update part join help' subcommand='' option=$3 word flags words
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
        '') flags='--progress --no-cache --quiet --num-threads -h --help -V --version' ;;
        'hash') flags='--progress --no-cache --quiet --num-threads -h --help' ;;
        'encode') flags='--outboard --group --progress --no-cache --quiet --num-threads -h --help' ;;
        'decode') flags='--group --outboard --start --count --progress --no-cache --quiet --num-threads -h --help' ;;
        'slice') flags='--group --outboard --progress --no-cache --quiet --num-threads -h --help' ;;
        'decode-slice') flags='--group --progress --no-cache --quiet --num-threads -h --help' ;;
        'verify') flags='--outboard --group --progress --no-cache --quiet --num-threads -h --help' ;;
        'repair') flags='--outboard --group --from --progress --no-cache --quiet --num-threads -h --help' ;;
        'update') flags='--outboard --group --range --progress --no-cache --quiet --num-threads -h --help' ;;
        'part') flags='--shard --range --offset --size --progress --no-cache --quiet --num-threads -h --help' ;;
        'join') flags='--ignore-times --progress --no-cache --quiet --num-threads -h --help' ;;
        'help') flags='' ;;
    esac
    case $subcommand:$option in
        :--progress=) words='auto always never' ;;
        :--num-threads=|:--num-threads) words='' ;;
        hash:--progress=) words='auto always never' ;;
        hash:--num-threads=|hash:--num-threads) words='' ;;
        encode:--outboard=|encode:--outboard) return ;;
        encode:--group=|encode:--group) words='' ;;
        encode:--progress=) words='auto always never' ;;
        encode:--num-threads=|encode:--num-threads) words='' ;;
        decode:--group=|decode:--group) words='' ;;
        decode:--outboard=|decode:--outboard) return ;;
        decode:--start=|decode:--start) words='' ;;
        decode:--count=|decode:--count) words='' ;;
        decode:--progress=) words='auto always never' ;;
        decode:--num-threads=|decode:--num-threads) words='' ;;
        slice:--group=|slice:--group) words='' ;;
        slice:--outboard=|slice:--outboard) return ;;
        slice:--progress=) words='auto always never' ;;
        slice:--num-threads=|slice:--num-threads) words='' ;;
        decode-slice:--group=|decode-slice:--group) words='' ;;
        decode-slice:--progress=) words='auto always never' ;;
        decode-slice:--num-threads=|decode-slice:--num-threads) words='' ;;
        verify:--outboard=|verify:--outboard) return ;;
        verify:--group=|verify:--group) words='' ;;
        verify:--progress=) words='auto always never' ;;
        verify:--num-threads=|verify:--num-threads) words='' ;;
        repair:--outboard=|repair:--outboard) return ;;
        repair:--group=|repair:--group) words='' ;;
        repair:--from=|repair:--from) return ;;
        repair:--progress=) words='auto always never' ;;
        repair:--num-threads=|repair:--num-threads) words='' ;;
        update:--outboard=|update:--outboard) return ;;
        update:--group=|update:--group) words='' ;;
        update:--range=|update:--range) words='' ;;
        update:--progress=) words='auto always never' ;;
        update:--num-threads=|update:--num-threads) words='' ;;
        part:--shard=|part:--shard) words='' ;;
        part:--range=|part:--range) words='' ;;
        part:--offset=|part:--offset) words='' ;;
        part:--size=|part:--size) words='' ;;
        part:--progress=) words='auto always never' ;;
        part:--num-threads=|part:--num-threads) words='' ;;
        join:--progress=) words='auto always never' ;;
        join:--num-threads=|join:--num-threads) words='' ;;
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

complete -o bashdefault -o default -F _b3tree b3tree
