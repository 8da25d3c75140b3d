# shellcheck shell=bash
# Completion for collsim. It asks the program for its commands, flags and examples.

_collsim() {
  local program=$1 word=$2 previous=$3 choices=
  if ((COMP_CWORD == 1)); then
    choices="$("$program" --help | sed -nE 's/^  ([a-z]+) .*/\1/p') --help --version"
  elif [[ $word == -* ]]; then
    choices=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
      sed -nE 's/^  (-[a-zA-Z],)?(--[a-z_-]+).*/\2/p')
  elif [[ $previous == example ]]; then
    choices=$("$program" example | cut -d ' ' -f 1)
  elif [[ $previous == --check ]]; then
    choices="auto full sample off"
  elif [[ $previous == --backend ]]; then
    choices="auto cpu cuda"
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

# Where there is no match, file names are offered.
complete -o default -F _collsim collsim
