"""Text files as people save them, and places within them."""

from bisect import bisect_right
from itertools import accumulate

from targetsmith.support.errors import Place
from targetsmith.support.files import read_bytes


def decode(data: bytes) -> str:
    """Text without a byte-order mark, and with one newline at the end of each line.

    Bytes that are not UTF-8 survive as surrogates, which `encode` turns back.
    """
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        text = data.decode("utf-16", "replace")
    else:
        text = data.decode("utf-8-sig", "surrogateescape")
    return text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


class Source:
    """A named text. Readers keep offsets into it, and ask for a `Place` only when they need one."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self._line_starts: list[int] = []

    @staticmethod
    def read(path: str) -> "Source":
        """Read a file, or standard input for `-`."""
        return Source("<stdin>" if path == "-" else path, decode(read_bytes(path)))

    def place(self, offset: int) -> Place:
        if not self._line_starts:
            lengths = (len(line) + 1 for line in self.text.split("\n"))
            self._line_starts = list(accumulate(lengths, initial=0))
        offset = max(0, min(offset, len(self.text)))
        line = bisect_right(self._line_starts, offset)
        start, end = self._line_starts[line - 1], self._line_starts[line] - 1
        return Place(self.path, line, offset - start + 1, self.text[start:end])

    def place_at(self, line: int, column: int) -> Place:
        """A place that another tool has named. It has no excerpt if there is no such line."""
        self.place(0)
        if not 0 < line < len(self._line_starts):
            return Place(self.path, line, column)
        return self.place(self._line_starts[line - 1])._replace(column=column)
