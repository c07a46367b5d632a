# Bash completion. The command lists its own subcommands, options and choices; failing those, bash offers files.
_telecaption() {
    local IFS=$'\n'
    mapfile -t COMPREPLY < <(
        env COMP_WORDS="${COMP_WORDS[*]}" COMP_CWORD="$COMP_CWORD" _TELECAPTION_COMPLETE=complete_bash "$1" | grep .
    )
}
complete -o default -F _telecaption telecaption
