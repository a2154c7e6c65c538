# shellcheck shell=bash
# Reads a .env file as data: nothing in it is expanded or run. Source it.

# Exports the file's NAME=VALUE lines. A variable that is already set keeps its value.
export_dotenv() {
    local LC_ALL=C
    local assignment='^[[:space:]]*(export[[:space:]]+)?([A-Za-z_][A-Za-z0-9_]*)[[:space:]]*=(.*)$'
    local single_quoted="^[[:space:]]*'([^']*)'[[:space:]]*(#.*)?\$"
    local double_quoted='^[[:space:]]*"(([^"\]|\\.)*)"[[:space:]]*(#.*)?$'
    local -A values=()
    local line name value number=0

    if (($(head --bytes=65537 -- "$1" | wc --bytes) > 65536)); then
        echo "$1 is larger than the limit of 64 KiB" >&2
        return 1
    fi
    while IFS= read -r line || [[ -n $line ]]; do
        ((++number))
        line=${line#$'\xef\xbb\xbf'}
        line=${line%$'\r'}
        # Otherwise a first comment would swallow the whole file.
        if [[ $line == *$'\r'?* ]]; then
            echo "$1, line $number: lines must end with LF or CRLF, in a file saved as UTF-8" >&2
            return 1
        fi
        [[ $line =~ ^[[:space:]]*(#|$) ]] && continue
        # Errors never quote the line, which may hold a secret.
        if [[ ! $line =~ $assignment ]]; then
            echo "$1, line $number: expected NAME=VALUE, in a file saved as UTF-8" >&2
            return 1
        fi
        name=${BASH_REMATCH[2]}
        value=${BASH_REMATCH[3]}

        if [[ $value =~ $single_quoted ]]; then
            value=${BASH_REMATCH[1]}
        elif [[ $value =~ $double_quoted ]]; then
            # shellcheck disable=SC2001 # Bash has no back-references.
            value=$(sed 's/\\\(["\\$]\)/\1/g' <<<"${BASH_REMATCH[1]}")
        elif [[ $value =~ ^[[:space:]]*[\"\'] ]]; then
            echo "$1, line $number: the value of $name must end with the quote that opens it" >&2
            return 1
        else
            value=${value%%[[:space:]]#*}
            value=${value#"${value%%[![:space:]]*}"}
            value=${value%"${value##*[![:space:]]}"}
        fi
        values[$name]=$value
    done <"$1"

    for name in "${!values[@]}"; do
        # This also skips bash's own variables, some of which evaluate what is assigned to them.
        [[ -v $name ]] || export "$name=${values[$name]}"
    done
}
