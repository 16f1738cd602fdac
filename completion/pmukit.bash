# shellcheck shell=bash
# Bash completion for pmukit. Commands, options and names come from the command itself.

_pmukit_choices() {
    local program=$1 command=$2 previous=$3 current=$4
    shift 4
    case $previous in
    -e | --event) "$program" list --format names "$@" ;;
    -M | --metrics) "$program" list --metrics --format names "$@" ;;
    --chip) "$program" list --chips --format names ;;
    --format) "$program" "$command" --help | tr '\n' ' ' |
        grep -oE '(Formats:|formats are|FORMAT +text \(default)[^.:]*' |
        grep -owE 'text|json|csv|markdown|html|folded|pprof|chrome|perf|names|c' | sort -u ;;
    --by) printf '%s\n' function line file task caller symbol ;;
    --way) printf '%s\n' kernel exact sampler pcsr halting ;;
    *) [[ $current != -* ]] || "$program" "$command" --help | grep -oE '^ +(-., )?--[a-z-]+' |
        grep -oE -e '--[a-z-]+' ;;
    esac 2>/dev/null
}

_pmukit() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    local chip=() choices index
    if [ "$COMP_CWORD" -eq 1 ]; then
        choices=$("$1" --help | awk '/^[A-Z]/ { inside = /^Commands:/; next } inside { print $1 }')
    else
        # Never --target: completing a word must not stop a core.
        for ((index = 2; index < COMP_CWORD - 1; index++)); do
            case ${COMP_WORDS[index]} in
            --chip | --events-file) chip+=("${COMP_WORDS[@]:index:2}") ;;
            esac
        done
        choices=$(_pmukit_choices "$1" "${COMP_WORDS[1]}" "$previous" "$current" "${chip[@]}")
    fi
    local last=${current##*,} choice
    COMPREPLY=()
    while read -r choice; do
        [[ -z $choice || $choice != "$last"* ]] || COMPREPLY+=("${current%"$last"}$choice")
    done <<<"$choices"
}

complete -o default -F _pmukit pmukit
