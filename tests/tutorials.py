"""Follows a Markdown tutorial as a reader would, in a scratch folder.

What comes after a code block's opening fence says what to do with it:

    LANGUAGE file=NAME      write it to the file
    LANGUAGE append=NAME    add it to the file's end
    diff file=NAME          replace the file's ` ` and `-` lines by the ` ` and `+` ones
    console                 run each `$ ` line; what follows it is its output, of both streams

Other blocks are only read. In shown output, runs of blanks are alike, a line `...` stands for any
lines, and `...` within a line for any text. A command fails just if its output shows `error:`.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

BLOCK = re.compile(r"^```(\w*) ?(?:(file|append)=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.MULTILINE)


def follow(tutorial, folder):
    """Does all that the tutorial says, and gives each command with its real output."""
    shell = Shell(folder)
    for language, action, name, text in BLOCK.findall(Path(tutorial).read_text()):
        path = shell.folder / name
        if language == "console":
            pieces = COMMAND.split(text)[1:]
            for command, shown in zip(pieces[::2], pieces[1::2], strict=True):
                shell.check(command, shown)
        elif language == "diff" and action:
            path.write_text(patched(path.read_text(), text))
        elif action:
            path.write_text(path.read_text() + text if action == "append" else text)
    assert shell.history, f"{tutorial} has no commands"
    return shell.history


class Shell:
    """Runs commands one by one. Only the working folder carries over."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.history = []

    def check(self, command, shown):
        if re.fullmatch(r"cd \S+", command):
            self.folder = (self.folder / command.split()[1]).resolve(strict=True)
            return
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=self.folder,
            env={**os.environ, "PATH": path},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
        )
        report = f"$ {command}\n{done.stdout}--- with status {done.returncode}, but shown:\n{shown}"
        assert (done.returncode != 0) == ("error:" in shown), report
        assert shows(shown, done.stdout), report
        self.history.append((command, done.stdout))


def shows(shown, output):
    """Whether the text, with its elisions, stands for the output."""
    pattern = "".join(
        r"(?:.*\n)*?" if line == "..." else ".*?".join(map(re.escape, line.split("..."))) + "\n"
        for line in tidy(shown)
    )
    return re.fullmatch(pattern, "".join(line + "\n" for line in tidy(output))) is not None


def tidy(text):
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def patched(text, diff):
    lines = [line or " " for line in diff.splitlines()]
    old = "".join(line[1:] + "\n" for line in lines if line[0] != "+")
    new = "".join(line[1:] + "\n" for line in lines if line[0] != "-")
    assert text.count(old) == 1, f"the file has these lines {text.count(old)} times:\n{old}"
    return text.replace(old, new)
