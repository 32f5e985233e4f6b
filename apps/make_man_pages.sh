#!/bin/bash
# Writes a man page for each command from its --help, so that the two cannot disagree.
#     make_man_pages.sh PROGRAM FOLDER
set -euo pipefail
program=$1 folder=$2
version=$("$program" --version)
export ARGP_HELP_FMT=rmargin=4000,opt-doc-col=60,no-dup-args-note

# to_roff TITLE SEE-ALSO
to_roff() {
    awk -v title="$1" -v others="$2" -v version="$version" '
    function roff(text) { gsub(/\\/, "\\e", text); gsub(/-/, "\\-", text); return "\\&" text }
    function section(name) { if (name != current) print ".SH " name; current = name }
    NR == 1 { usage = substr($0, 8); next }
    NR == 2 {
        sub(/\.$/, "")
        printf ".TH %s 1 \"\" \"%s\"\n.SH NAME\n%s \\- %s\n", toupper(title), version, title, $0
        print ".SH SYNOPSIS\n" roff(usage)
        next
    }
    /^$/ { next }
    /^Example:/ { section("EXAMPLE"); print ".nf"; next }
    current == "EXAMPLE" { print roff(substr($0, 3)); next }
    /^ / {
        sub(/^ +/, "")
        section(/^-/ ? "OPTIONS" : "COMMANDS")
        match($0, /  +/)
        print ".TP\n.B " roff(substr($0, 1, RSTART - 1)) "\n" roff(substr($0, RSTART + RLENGTH))
        next
    }
    { section("DESCRIPTION"); print roff($0) }
    END {
        print ".fi\n.SH EXIT STATUS\n0 for done, 1 for failed or for interrupted training, 2 for bad usage."
        print ".SH SEE ALSO\n" roff(others)
    }'
}

"$program" --help | to_roff besteffort "A page for each command, such as besteffort-ssi-train(1)." \
    >"$folder/besteffort.1"
"$program" --help | sed -nE '/^Example:/,$d; s/^  ([a-z]+( [a-z]+)?) .*/\1/p' | while read -ra words; do
    page=$(IFS=- && echo "besteffort-${words[*]}")
    "$program" "${words[@]}" --threads 1 --help | to_roff "$page" 'besteffort(1)' >"$folder/$page.1"
done
