#compdef hloscope
# Completion for zsh. hloscope lists the candidates; where it has none, files are offered.
local -a candidates
candidates=(${(f)"$($words[1] complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
compadd -a candidates || _files
