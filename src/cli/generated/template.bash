# shellcheck shell=bash
# Where this function offers nothing, bash completes file names.
_@PROGRAM@() {
    local subcommands='@SUBCOMMANDS@' subcommand='' option=$3 word flags words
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
@FLAGS@
    esac
    case $subcommand:$option in
@VALUES@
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

complete -o bashdefault -o default -F _@PROGRAM@ @PROGRAM@
