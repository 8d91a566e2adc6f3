# shellcheck shell=bash
# Sorted sets of symbol names, for the checks of the shim's exports and imports.
export LC_ALL=C

# The names in a list file: one a line, with # starting a comment.
listed_names() {
    sed -E 's/#.*//; s/[[:space:]]//g; /^$/d' "$1" | sort --unique
}

# The names that nm prints for these arguments, without their versions.
symbol_names() {
    nm --format=just-symbols "$@" | sed 's/@.*//' | sort --unique
}

# The names of the first set that the second lacks.
difference() {
    comm -23 <(echo "$1") <(echo "$2")
}
