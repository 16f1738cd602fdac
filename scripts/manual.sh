#!/bin/sh
# Writes the command's manual pages from its help: manual.sh PMUKIT FOLDER
set -eu
pmukit=$1
folder=$2
version=$("$pmukit" --version)
commands=$("$pmukit" --help | awk '/^[A-Z]/ { inside = /^Commands:/; next } inside { print $1 }')

# page NAME SEE_ALSO, with the help on standard input
page() {
    sed -e 's/\\/\\e/g' -e 's/-/\\-/g' | awk -v name="$1" -v version="$version" -v also="$2" '
        function section(title) { body = body ".SH " toupper(title) "\n" }
        function line(text) { body = body "\\&" text "\n" }
        /^Usage:/ { section("Synopsis"); state = "usage"; sub(/^Usage:/, "") }
        state == "usage" && NF { sub(/^ +/, ""); line($0); body = body ".br\n"; next }
        state == "usage" { state = "summary"; next }
        state == "summary" { summary = tolower(substr($0, 1, 1)) substr($0, 2, length($0) - 2)
                             state = ""; next }
        !NF { state = state == "text" ? "paragraph" : ""; next }
        /^[A-Z][a-z ]*:$/ { section(substr($0, 1, length($0) - 1))
                            state = /^Example/ ? "paragraph" : "list"; next }
        state == "list" && match(substr($0, 3), /[^ ]  +/) {
            term = substr($0, 3, RSTART); sub(/^ +/, "", term)
            body = body ".TP\n.B " term "\n"; line(substr($0, 2 + RSTART + RLENGTH)); next }
        state == "" { section(described++ ? "Notes" : "Description"); state = "paragraph" }
        state != "text" { body = body ".PP\n"; state = "text" }
        /^  / { body = body ".EX\n"; line($0); body = body ".EE\n"; next }
        { line($0) }
        END { printf ".TH %s 1 \"\" \"%s\"\n.SH NAME\n%s \\- %s\n%s.SH SEE ALSO\n%s\n",
                     toupper(name), version, name, summary, body, also }
    ' >"$folder/$1.1"
}

mkdir -p "$folder"
pages=
for command in $commands; do
    "$pmukit" "$command" --help | page "pmukit-$command" 'pmukit(1)'
    pages="${pages}pmukit-$command(1), "
done
"$pmukit" --help | page pmukit "${pages}pmukit(3)"
