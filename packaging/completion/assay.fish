# Completes assay's commands and flags, which the program itself lists.

function __assay_complete
    set --local words (commandline --current-process --tokenize --cut-at-cursor)
    set --local typed (commandline --current-token --cut-at-cursor)
    $words[1] --complete $words[2..] "$typed" 2>/dev/null | string match --entire \t
    or __fish_complete_path "$typed"
end

complete --command assay --no-files --arguments '(__assay_complete)'
