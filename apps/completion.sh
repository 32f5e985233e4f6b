# shellcheck shell=bash
# Bash completion for besteffort. It asks the program's --help, and so is never out of date.

_besteffort_choices() {
    case $1 in
    --mode) echo lockstep sequential conventional relaxed ;;
    --mitigate) echo none atomic-write atomic reschedule ;;
    --backend) echo tbb openmp mpi ;;
    --variant) echo search full basic ;;
    --device) echo auto cpu opencl ;;
    --method) echo rlsim contextual spaces none ;;
    --input) echo distances similarities lists features ;;
    --metric) echo euclidean cosine ;;
    --votes) echo exact racy ;;
    --combine) echo average merged each ;;
    esac
}

_besteffort() {
    local program=${COMP_WORDS[0]} word=${COMP_WORDS[COMP_CWORD]} names choices command
    names=$("$program" --help | sed -nE '/^Example:/q; s/^  ([a-z]+( [a-z]+)?) .*/\1/p')
    if ((COMP_CWORD == 1)); then
        choices="$(cut -d ' ' -f 1 <<<"$names" | sort -u) --help --version"
    elif [[ $word == -* ]]; then
        command=("${COMP_WORDS[1]}")
        if grep -qxF -- "${COMP_WORDS[*]:1:2}" <<<"$names"; then command+=("${COMP_WORDS[2]}"); fi
        choices=$("$program" "${command[@]}" --threads 1 --help 2>/dev/null |
            sed -nE 's/^ {2,6}(-., )?(--[a-z-]+).*/\2/p')
    elif ((COMP_CWORD == 2)); then
        choices=$(awk -v group="${COMP_WORDS[1]}" '$1 == group { print $2 }' <<<"$names")
    else
        choices=$(_besteffort_choices "${COMP_WORDS[COMP_CWORD - 1]}")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _besteffort besteffort
