# shellcheck shell=bash
# Runs named steps to the end, so that one failure hides no other. Source it after setup.sh.

# run_steps "ALL NAMES" [CHOSEN...] calls step_NAME for each chosen name, or else for all.
run_steps() {
    local known=$1 name started outcome status=0 summary=()
    shift
    # shellcheck disable=SC2086 # Split into names.
    (($#)) || set -- $known
    for name; do
        [[ " $known " == *" $name "* ]] || die "no step is called '$name'; choose from: $known"
    done

    for name; do
        say $'\n'"== $name"
        started=$SECONDS
        outcome=passed
        "step_$name" || outcome=FAILED status=1
        summary+=("$(printf '%-12s %s in %d s' "$name" "$outcome" $((SECONDS - started)))")
    done
    printf '%s\n' '' "${summary[@]}" >&2
    return "$status"
}
