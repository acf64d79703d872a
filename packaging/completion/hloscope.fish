# Completion for fish. hloscope lists the candidates, and fish adds the files.
function __hloscope_candidates
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l program $words[1]
    set -e words[1]
    $program complete $words "$current" 2>/dev/null
end
complete -c hloscope -a '(__hloscope_candidates)'
