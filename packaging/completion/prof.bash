# Completion for prof, which knows its own commands and flags. Where it offers nothing, a file's
# name is wanted.
_prof() {
    mapfile -t COMPREPLY < <(prof --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null | cut -f 1)
}
complete -o bashdefault -o default -F _prof prof
