#compdef pmukit
# Zsh completion for pmukit. Commands, options and names come from the command itself.

local -a choices chip
local index

if (( CURRENT == 2 )); then
    choices=(${(f)"$($words[1] --help | awk '/^[A-Z]/ { inside = /^Commands:/; next } inside { print $1 }')"})
    compadd -a choices
    return
fi

# Never --target: completing a word must not stop a core.
for (( index = 3; index < CURRENT - 1; index++ )); do
    [[ $words[index] == --(chip|events-file) ]] && chip+=($words[index,index+1])
done

case $words[CURRENT-1] in
-e|--event) choices=(${(f)"$($words[1] list --format names $chip 2>/dev/null)"}) ;;
-M|--metrics) choices=(${(f)"$($words[1] list --metrics --format names $chip 2>/dev/null)"}) ;;
--chip) choices=(${(f)"$($words[1] list --chips --format names 2>/dev/null)"}) ;;
--format)
    choices=(${(f)"$($words[1] $words[2] --help 2>/dev/null | tr '\n' ' ' |
        grep -oE '(Formats:|formats are|FORMAT +text \(default)[^.:]*' |
        grep -owE 'text|json|csv|markdown|html|folded|pprof|chrome|perf|names|c' | sort -u)"})
    ;;
--by) choices=(function line file task caller symbol) ;;
--way) choices=(kernel exact sampler pcsr halting) ;;
*)
    if [[ $words[CURRENT] != -* ]]; then
        _files
        return
    fi
    choices=(${(f)"$($words[1] $words[2] --help | grep -oE '^ +(-., )?--[a-z-]+' | grep -oE -e '--[a-z-]+')"})
    ;;
esac
compset -P '*,'
compadd -a choices
