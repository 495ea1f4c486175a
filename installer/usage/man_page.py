"""Writes the parts of a man page that list commands and options."""

from help_text import Argument, Command


def escaped(text: str) -> str:
    return text.replace("\\", r"\e").replace("-", r"\-")


def entry(argument: Argument) -> list[str]:
    heading = ", ".join(rf"\fB{escaped(name)}\fR" for name in argument.names)
    if argument.value and argument.value not in argument.names:
        heading += rf" \fI{escaped(argument.value)}\fR"
    sentences = [argument.description.rstrip(".")] if argument.description else []
    if argument.repeatable:
        sentences.append("It may be given several times")
    return [".TP", heading] + [rf"\&{escaped(sentence)}." for sentence in sentences]


def options_section(program: Command) -> str:
    return "\n".join(line for option in program.options for line in entry(option))


def commands_section(program: Command) -> str:
    lines = []
    for command in program.commands:
        heading = f"kpad {command.name}" + (" [OPTIONS]" if command.options else "")
        for positional in command.positionals:
            name = positional.names[0] + ("..." if positional.repeatable else "")
            heading += f" {name}" if positional.required else f" [{name}]"
        lines += [
            f'.SS "{escaped(heading)}"',
            escaped(command.description.rstrip(".")) + ".",
        ]
        for argument in [*command.positionals, *command.options]:
            lines += entry(argument)
    return "\n".join(lines)
