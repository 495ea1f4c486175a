"""Writes kpad's completion for bash, zsh and fish. Global options may also follow a command."""

import re
from shlex import quote

from help_text import Argument, Command


def options_of(program: Command, command: Command) -> list[Argument]:
    """A command's own options, and the global ones that they do not replace."""
    own = {name for option in command.options for name in option.names}
    return command.options + [
        option for option in program.options if own.isdisjoint(option.names)
    ]


def bash_action(argument: Argument | None) -> str:
    if argument is None:
        return ":"
    return {
        "words": f"_kpad_words {quote(' '.join(argument.choices))}",
        "sources": "_filedir '@(cu|cuh)'",
        "folders": "_filedir -d",
        "files": "_filedir",
        "nothing": ":",
    }[argument.completes]


def bash_case(pattern: str, options: list[Argument], otherwise: str) -> str:
    lines = [f"    {pattern})", "      case $prev in"]
    for option in options:
        if option.value:
            lines.append(
                f"        {' | '.join(option.names)}) {bash_action(option)}; return ;;"
            )
    names = quote(" ".join(name for option in options for name in option.names))
    choice = (
        f"      if [[ $cur == -* ]]; then _kpad_words {names}; else {otherwise}; fi"
    )
    return "\n".join([*lines, "      esac", choice, "      ;;"])


def bash(program: Command) -> str:
    names = [command.name for command in program.commands]
    cases = "\n".join(
        bash_case(
            command.name, options_of(program, command), bash_action(command.positional)
        )
        for command in program.commands
    )
    return f"""# shellcheck shell=bash
_kpad_words() {{ mapfile -t COMPREPLY < <(compgen -W "$1" -- "$cur"); }}

_kpad() {{
  local cur prev words cword word command=
  _init_completion -s || return
  for word in "${{words[@]:1:cword-1}}"; do
    case $word in {" | ".join(names)}) command=$word; break ;; esac
  done
  case $command in
{cases}
{bash_case("*", program.options, "_kpad_words " + quote(" ".join(names)))}
  esac
}}
complete -F _kpad kpad
"""


def zsh_escaped(text: str) -> str:
    return re.sub(r"([][:\\])", r"\\\1", text)


def zsh_value(argument: Argument) -> str:
    action = {
        "words": f"({' '.join(argument.choices)})",
        "sources": '_files -g "*.(cu|cuh)(-.)"',
        "folders": "_files -/",
        "files": "_files",
        "nothing": " ",
    }[argument.completes]
    return f":{zsh_escaped(argument.value)}:{action}"


def zsh_arguments(options: list[Argument], *more: str) -> str:
    specifications = [
        ("*" if option.repeatable else "")
        + f"{name}[{zsh_escaped(option.description)}]"
        + (zsh_value(option) if option.value else "")
        for option in options
        for name in option.names
    ]
    return " \\\n      ".join(map(quote, [*specifications, *more]))


def zsh(program: Command) -> str:
    cases = ""
    for command in program.commands:
        more = [
            ("*" if positional.repeatable else str(place)) + zsh_value(positional)
            for place, positional in enumerate(command.positionals, 1)
        ]
        arguments = zsh_arguments(options_of(program, command), *more)
        cases += f"  {command.name})\n    _arguments {arguments}\n    ;;\n"
    commands = "\n  ".join(
        quote(f"{each.name}:{each.description}") for each in program.commands
    )
    return f"""#compdef kpad
local curcontext=$curcontext state state_descr line
local -A opt_args
local -a commands=(
  {commands}
)
_arguments -C {zsh_arguments(program.options, "1:command:->command", "*::argument:->argument")} && return
if [[ $state == command ]]; then
  _describe command commands
  return
fi
case $words[1] in
{cases}esac
"""


def fish_quoted(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def fish_value(argument: Argument) -> str:
    return {
        "words": f" -a {fish_quoted(' '.join(argument.choices))}",
        "sources": " -k -a '(__fish_complete_suffix .cu)'",
        "folders": " -a '(__fish_complete_directories)'",
        "files": " -F",
        "nothing": "",
    }[argument.completes]


def fish_option(option: Argument) -> str:
    names = " ".join(
        f"-l {name[2:]}" if name.startswith("--") else f"-s {name[1:]}"
        for name in option.names
    )
    if option.value:
        names += (" -r" if option.completes == "files" else " -x") + fish_value(option)
    return f"{names} -d {fish_quoted(option.description)}"


def fish(program: Command) -> str:
    names = " ".join(command.name for command in program.commands)
    rules = ["-f", *map(fish_option, program.options)]
    for command in program.commands:
        description = fish_quoted(command.description)
        rules.append(
            f"-n 'not __fish_seen_subcommand_from {names}' -a {command.name} -d {description}"
        )
        within = f"-n '__fish_seen_subcommand_from {command.name}'"
        rules += [f"{within} {fish_option(option)}" for option in command.options]
        if command.positional and (value := fish_value(command.positional)):
            rules.append(within + value)
    return "".join(f"complete -c kpad {rule}\n" for rule in rules)
