"""Command lines as compilers take them, which argparse cannot parse and is too slow to import for.

An option of several letters may have one dash or two, and its value after `=` or as the next
argument. One that is written with its value attached, as `-Ifolder`, matches by its prefix.
`@FILE` stands for the arguments in that file.
"""

import os
import re
import sys
from collections.abc import Sequence
from typing import Final, NamedTuple, NoReturn

from targetsmith.support.errors import InputError
from targetsmith.support.source import Source

MOST_RESPONSE_FILES: Final = 1000
_WORD: Final = r"""(?s)(?>[^\s'"\\]|\\.?|'(?>[^'\\]|\\.)*+'?|"(?>[^"\\]|\\.)*+"?)++"""
_PART: Final = r"""(?s)\\(.)|'((?>[^'\\]|\\.)*+)'?|"((?>[^"\\]|\\.)*+)"?"""


class Option(NamedTuple):
    """`form` is as the help shows it: `-c`, `-o FILE`, `-mattr=LIST`, or `-W...` for a family."""

    form: str
    help: str = ""
    """If empty, the option is accepted but not listed."""
    is_switch: bool = False
    """Whether `=true` or `=false` may follow, as in LLVM's tools."""

    @property
    def name(self) -> str:
        return self.form.replace("=", " ").split()[0].removesuffix("...")

    @property
    def is_family(self) -> bool:
        return self.form.endswith("...")

    @property
    def takes_value(self) -> bool:
        return self.form != self.name and not self.is_family


class Command(NamedTuple):
    name: str
    synopsis: str
    description: str
    options: Sequence[Option]

    def fail(self, message: str) -> NoReturn:
        """End with a complaint about the usage."""
        print(f"usage: targetsmith {self.name} {self.synopsis}", file=sys.stderr)
        print(f"targetsmith {self.name}: error: {message}", file=sys.stderr)
        raise SystemExit(2)

    def help(self) -> str:
        listed = [option for option in self.options if option.help]
        width = max(len(option.form) for option in listed)
        rows = "".join(f"  {option.form:{width}}  {option.help}\n" for option in listed)
        usage = f"usage: targetsmith {self.name} {self.synopsis}"
        return f"{usage}\n\n{self.description}\n\noptions:\n{rows}"


class Parsed:
    def __init__(self, command: Command, arguments: Sequence[str]) -> None:
        self.command = command
        self.options: list[tuple[str, str]] = []
        """Names and values, in order. In a family, the value is what follows the name."""
        self.files: list[str] = []
        self.in_order: list[tuple[str, str]] = []
        """The options with the files among them, whose name is empty."""
        self.after_dashes: list[str] = []
        self._exact = {o.name.lstrip("-"): o for o in command.options if not o.is_family}
        pending = list(reversed(arguments))
        expansions = 0
        while pending:
            argument = pending.pop()
            if argument.startswith("@") and os.path.isfile(argument[1:]):
                expansions += 1
                if expansions > MOST_RESPONSE_FILES:
                    command.fail(f"more than {MOST_RESPONSE_FILES} response files are read")
                pending += reversed(_response_file(argument[1:]))
                continue
            if argument == "--":
                self.after_dashes = pending[::-1]
                break
            if argument in ("-h", "-help", "--help"):
                print(command.help(), end="")
                raise SystemExit(0)
            if argument == "-" or not argument.startswith("-"):
                self.files.append(argument)
                self.in_order.append(("", argument))
            else:
                self.options.append(self._option(argument, pending))
                self.in_order.append(self.options[-1])

    def _option(self, argument: str, pending: list[str]) -> tuple[str, str]:
        command = self.command
        name, equals, value = argument.removeprefix("-").removeprefix("-").partition("=")
        option = self._exact.get(name)
        if option is not None:
            if equals and option.is_switch and value in ("1", "true", "0", "false"):
                return option.name, "" if value in ("1", "true") else "false"
            if equals and not option.takes_value:
                command.fail(f"{option.name} takes no value")
            if option.takes_value and not equals:
                value = pending.pop() if pending else command.fail(f"{argument} needs a value")
            return option.name, value
        attaching = [each.name for each in command.options if each.is_family or " " in each.form]
        name = max((each for each in attaching if argument.startswith(each)), key=len, default="")
        if not name:
            command.fail(f"there is no option '{argument}'; --help lists them")
        return name, argument[len(name) :]

    def has(self, *names: str) -> bool:
        return any(name in names for name, _ in self.options)

    def all(self, name: str) -> tuple[str, ...]:
        return tuple(value for each, value in self.options if each == name)

    def items(self, name: str) -> tuple[str, ...]:
        """The values of an option that takes a list with commas."""
        return tuple(item for value in self.all(name) for item in value.split(",") if item)

    def last(self, name: str, default: str = "") -> str:
        return (default, *self.all(name))[-1]

    def is_on(self, name: str) -> bool:
        return self.last(name, "false") != "false"

    def last_of(self, *spellings: str) -> str:
        """Of some options that exclude each other, the one that wins, or nothing."""
        written = [name + value for name, value in self.options]
        return next((each for each in reversed(written) if each in spellings), "")

    def choice(self, name: str, choices: Sequence[str]) -> str:
        """The first choice is the default."""
        value = self.last(name, choices[0])
        if value not in choices:
            self.command.fail(f"{name} takes {', '.join(choices)}, but not '{value}'")
        return value

    def count(self, name: str, default: int, least: int = 0) -> int:
        text = self.last(name)
        if not self.has(name):
            return default
        if not (text.isascii() and text.isdigit() and len(text) < 20 and int(text) >= least):
            self.command.fail(f"{name} takes a count from {least} up, not '{text}'")
        return int(text)

    def number(self, name: str) -> int | None:
        return self.number_in(name, self.last(name)) if self.has(name) else None

    def number_in(self, name: str, text: str) -> int:
        """An address or a size, which is all or a part of an option's value."""
        found = re.fullmatch(r"(0[xX][0-9a-fA-F]{1,16}|0{1,16}|[1-9][0-9]{0,19})([KM]?)", text)
        if found is None:
            self.command.fail(f"{name} takes a number such as 0x8000 or 32K, not '{text}'")
        return int(found[1], 0) << {"": 0, "K": 10, "M": 20}[found[2]]


def _response_file(path: str) -> list[str]:
    """As gcc reads it: quotes keep spaces, and a backslash takes the next character as it is."""

    def plain(part: re.Match[str]) -> str:
        return part[1] or re.sub(r"(?s)\\(.)", r"\1", part[2] or part[3] or "")

    words = re.findall(_WORD, Source.read(path).text.replace("\0", " "))
    return [re.sub(_PART, plain, word) for word in words]


def unsupported(what: str, reason: str) -> InputError:
    return InputError(f"{what} is not supported: {reason}")
