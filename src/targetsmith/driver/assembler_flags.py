"""The assembler's own command line, as -Wa, passes it on, in GNU as's spellings."""

import re
from typing import Final

from targetsmith.driver.settings import Settings
from targetsmith.mc.assembler import assemble
from targetsmith.mc.streamer import Streamer
from targetsmith.support.errors import InputError
from targetsmith.support.source import Source
from targetsmith.target.target import Target

_WITHOUT_EFFECT: Final = re.compile(
    r"--(noexecstack|(no-)?warn|fatal-warnings|gdwarf-?\d)|-(m(no-)?relax|g|W|gdwarf-?\d|misa-spec=.*|mabi=.*)"
)


def assemble_with_flags(
    source: Source, target: Target, streamer: Streamer, settings: Settings
) -> None:
    for flag in settings.assembler_flags:
        if not _WITHOUT_EFFECT.fullmatch(flag):
            raise InputError(f"-Wa,{flag} is not supported: our assembler has no such option")
    assemble(source, target, streamer)
