# Bash completion for weir. Commands, options and settings are asked of the binary itself.
# shellcheck shell=bash

_weir_offer() {
    mapfile -t COMPREPLY < <(compgen "$@")
}

# Prints "OPTION ARGUMENT" for each spelling of each option, with no ARGUMENT if it takes none.
_weir_options() {
    "$1" "$2" --help 2>/dev/null | awk '/^  +--?[A-Za-z]/ && !/^         / {
        sub(/^ +/, ""); sub(/  .*/, ""); gsub(/,/, "")
        for (i = 1; i <= NF; i++)
            if ($i ~ /^-/) print $i, ($NF ~ /^-/ ? "" : $NF)
    }'
}

_weir() {
    local weir=${1/#\~/$HOME} word=$2 previous=$3 command=${COMP_WORDS[1]}
    COMPREPLY=()

    if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        local commands
        commands=$("$weir" --help | sed -nE '/^Commands:/,/^$/s/^  ([a-z]+) .*/\1/p')
        ((COMP_CWORD > 1)) || commands+=" help --help --version"
        _weir_offer -W "$commands" -- "$word"
        return
    fi

    # Bash splits --option=value into three words.
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}

    local option argument options="" wanted=""
    while read -r option argument; do
        [[ $option != --* ]] || options+=" $option"
        [[ $option != "$previous" ]] || wanted=$argument
    done < <(_weir_options "$weir" "$command")

    if [[ $word == -* ]]; then
        _weir_offer -W "$options" -- "$word"
    elif [[ $command == server && $previous == --set ]]; then
        compopt -o nospace 2>/dev/null
        _weir_offer -W "$("$weir" server --show-settings 2>/dev/null | grep -o '^[a-z][^=]*=')" \
            -- "$word"
    elif [[ $wanted == *'|'* ]]; then
        _weir_offer -W "${wanted//|/ }" -- "$word"
    elif [[ $wanted == *DIR* ]]; then
        compopt -o filenames 2>/dev/null
        _weir_offer -d -- "$word"
    elif [[ $wanted == *FILE* || (-z $wanted && ($command == test || $command == load)) ]]; then
        compopt -o filenames 2>/dev/null
        _weir_offer -f -- "$word"
    fi
}

complete -F _weir weir
