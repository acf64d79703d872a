# Completion for bash. hloscope lists the candidates; where it has none, files are offered.
_hloscope() {
  mapfile -t COMPREPLY < <("$1" complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _hloscope hloscope
