"""`targetsmith new`: start a description, with a C program beside it."""

from argparse import ArgumentParser
from shlex import quote

from targetsmith.driver.templates import new_description


def main(arguments: list[str]) -> int:
    parser = ArgumentParser(
        prog="targetsmith new",
        description="Write NAME.td, a small CPU for you to change, and NAME.c, a program for it. "
        "No file is overwritten.",
    )
    parser.add_argument("name", metavar="NAME", help="the CPU's name, perhaps after a folder")
    description, program = new_description(parser.parse_args(arguments).name)
    print(f"Wrote {description} and {program}. Run the program with:")
    print(f"  targetsmith run --target={quote(description)} {quote(program)}")
    return 0
