# shellcheck shell=bash
# Completes assay's commands and flags, which the program itself lists.

_assay() {
    local word words=()
    # Bash makes three words of --flag=value, and completes the last alone.
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ $word == = ]] || words+=("$word")
    done
    mapfile -t COMPREPLY < <("$1" --complete "${words[@]}" "$2" 2>/dev/null | cut -f1)
}

complete -o default -F _assay assay
