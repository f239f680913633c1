# fish completion for termlings

function __termlings_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct | string replace -ra '["\x27\x5c]' '')
    set -l candidates (termlings complete -- $words[2..] "$typed" 2>/dev/null)
    if set -q candidates[1]
        printf '%s\n' $candidates
    else
        __fish_complete_path (commandline -ct)
    end
end

complete -c termlings -f -a '(__termlings_complete)'
