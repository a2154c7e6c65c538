# shellcheck shell=bash
# Gets a Debian machine ready: packages, Node and npm dependencies. Source it.

root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/../.." && pwd -P)
readonly root

say() {
    printf '%s\n' "$*" >&2
}

die() {
    say "${0##*/}: $*"
    exit 1
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    else
        sudo --preserve-env=DEBIAN_FRONTEND "$@"
    fi
}

# Runs this script again as the user who typed sudo, if the checkout is theirs: root would leave
# files in it that they cannot replace. Pass on the script's arguments.
leave_sudo() {
    if ((EUID == 0 && ${SUDO_UID:-0} != 0)) && [[ $(stat --format=%u "$root") == "$SUDO_UID" ]]; then
        exec sudo --preserve-env --set-home --user="#$SUDO_UID" -- "$(readlink -f -- "$0")" "$@"
    fi
}

# Prints the first of "a|b" that apt offers.
choose_package() {
    local candidate
    for candidate in ${1//|/ }; do
        if [[ $(LC_ALL=C apt-cache policy "$candidate") == *'Candidate: '[0-9]* ]]; then
            break
        fi
    done
    printf '%s\n' "$candidate"
}

# Installs those of the named packages that are missing. "a|b" is met by either.
need_packages() {
    command -v dpkg-query >/dev/null ||
        die "this script needs Debian or Ubuntu; elsewhere, follow docs/development.md"

    local installed wanted candidate missing=() chosen=()
    installed=$(dpkg-query --show --showformat='<${Package} ${db:Status-Status}>')
    for wanted; do
        for candidate in ${wanted//|/ }; do
            [[ $installed == *"<$candidate installed>"* ]] && continue 2
        done
        missing+=("$wanted")
    done
    ((${#missing[@]})) || return 0

    ((EUID == 0)) || command -v sudo >/dev/null ||
        die "cannot install packages without root or sudo; have these installed: ${missing[*]//|/ or }"
    say "Installing with apt, which can take a few minutes: ${missing[*]//|/ or }"
    # One unreachable third-party source fails the update, yet need not fail the install.
    as_root apt-get update -qq >&2 || say "apt-get update failed; trying the lists at hand"
    for wanted in "${missing[@]}"; do
        chosen+=("$(choose_package "$wanted")")
    done
    DEBIAN_FRONTEND=noninteractive as_root apt-get install -qq --no-install-recommends \
        -o DPkg::Lock::Timeout=300 "${chosen[@]}" </dev/null >&2
}

node_is_recent() {
    [[ $(node --version 2>/dev/null) =~ ^v([0-9]+)\.([0-9]+) ]] &&
        ((BASH_REMATCH[1] * 1000 + BASH_REMATCH[2] >= 22018))
}

# Puts Node 22.18 or later on PATH. It must come before any "npm ci", which skips the native
# bindings whose engines do not match.
need_node() {
    node_is_recent && command -v npm >/dev/null && return

    local prefix=$root/build/node
    if [[ ! -e $prefix/ready ]]; then
        # Debian's npm conflicts with other installs of Node, so it is the last resort.
        command -v npm >/dev/null || need_packages npm
        say "Fetching Node 22 into build/node"
        mkdir -p "$prefix"
        # Debian's npm finds its own modules only under Debian's Node, so npm comes too.
        npm install --prefix "$prefix" --no-save --no-audit --no-fund --ignore-scripts=false \
            --loglevel=error node@22.24.0 npm@11.19.1 </dev/null >&2
        touch "$prefix/ready"
    fi
    export PATH=$prefix/node_modules/.bin:$PATH
}

# Installs the locked dependencies of the package in the given folder, unless they are there.
need_modules() {
    local stamp=$1/node_modules/.installed-lock.json
    need_node
    cmp -s "$1/package-lock.json" "$stamp" && return
    say "Fetching the npm packages of $1"
    (cd "$1" && npm ci --include=dev --no-audit --no-fund --loglevel=error </dev/null >&2)
    cp "$1/package-lock.json" "$stamp"
}
