# shellcheck shell=bash
# Runs a command beside a throwaway database server. Source it after setup.sh.

server='' child=''

clean_up() {
    trap '' INT TERM HUP
    [[ -z $child ]] || kill -TERM "$child" 2>/dev/null || true
    [[ -z $server ]] || kill "-$stop_signal" "$server" 2>/dev/null || true
    wait 2>/dev/null
    rm -rf "$data"
}

# make_server_folder USER SIGNAL: sets data to a folder that goes when the script ends, and as_owner
# to a prefix that runs a program there: as that user, if we are root. The signal ends the server.
make_server_folder() {
    # Not under TMPDIR or the checkout, which the server's user may be unable to enter.
    data=$(mktemp -d "/tmp/assay-$1.XXXXXX")
    stop_signal=$2
    trap clean_up EXIT
    trap 'exit 129' HUP
    trap 'exit 130' INT
    trap 'exit 143' TERM

    # The parent-death signal ends the server even when this script is killed outright.
    as_owner=(env --chdir="$data" LC_ALL=C.UTF-8 setpriv --pdeathsig="$stop_signal")
    if ((EUID == 0)); then
        chown "$1": "$data"
        as_owner+=(--reuid="$1" --regid="$1" --clear-groups)
    fi
}

# await_line PATTERN FILE: fails if the server exits before the file has such a line.
await_line() {
    until grep -qs "$1" "$2"; do
        kill -0 "$server" 2>/dev/null || return 1
        sleep 0.05
    done
}

# Calls the script's own `start_server PORT`, which sets server, until it succeeds. Sets port.
start_on_free_port() {
    # Below the range from which the kernel picks ports for other sockets.
    for port in $(shuf --input-range=20000-32000 --head-count=10); do
        start_server "$port" && return
        server=''
    done
    die "the server did not start: $(<"$data/log")"
}

# Exits with the command's status.
run_beside_server() {
    local status=0

    # In the background, so that a signal to this script is acted on at once.
    env --default-signal=INT,QUIT -- "$@" <&0 &
    child=$!
    wait "$child" || status=$?
    child=''
    exit "$status"
}
