#compdef prof
# Completion for prof, which knows its own commands and flags.

local -a offers
offers=(${${(f)"$(prof --complete "${(@)words[2,CURRENT]}" 2>/dev/null)"}/$'\t'/:})
if (( $#offers )); then
    _describe prof offers
else
    _files
fi
