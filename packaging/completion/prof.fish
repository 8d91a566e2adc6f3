# Completion for prof, which knows its own commands and flags.
function __prof_offers
    prof --complete (commandline -opc)[2..] (commandline -ct | string collect --allow-empty) 2>/dev/null
end
complete -c prof -n 'count (__prof_offers) >/dev/null' -f -a '(__prof_offers)'
