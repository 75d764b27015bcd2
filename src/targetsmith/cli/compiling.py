"""The options that `llc`, `cc` and `run` share."""

from typing import Final

from targetsmith.cli.options import Option, Parsed, unsupported
from targetsmith.driver.settings import LEVELS, Settings
from targetsmith.support.cores import core_count

PASS_OPTIONS: Final = (
    Option("--verify", "check the code after each pass"),
    Option("--print-after=PASS", "print each function to standard error after this pass"),
    Option("--disable-pass=PASS", "leave out an optional pass"),
    Option("--time-passes", "report the time that each pass takes"),
    Option("--jobs=N", "compile a large module on at most so many cores"),
)
MOST_JOBS_BY_DEFAULT: Final = 4
_CODE_MODELS: Final = {
    "": "", "small": "small", "medlow": "small", "medium": "medium", "medany": "medium",
}  # fmt: skip


def pass_settings(parsed: Parsed, level: str) -> Settings:
    if level not in LEVELS:
        parsed.command.fail(f"there is no optimisation level -O{level}")
    return Settings(
        level=level,
        verify=parsed.has("--verify", "-verify-machineinstrs"),
        print_after=parsed.items("--print-after"),
        disabled_passes=parsed.items("--disable-pass"),
        time_passes=parsed.has("--time-passes"),
        jobs=_jobs(parsed),
    )


def _jobs(parsed: Parsed) -> int:
    jobs = parsed.last("--jobs", str(min(core_count(), MOST_JOBS_BY_DEFAULT)))
    if not jobs.isdecimal() or len(jobs) > 4 or int(jobs) < 1:
        parsed.command.fail(f"--jobs takes a number from 1 to 9999, not '{jobs}'")
    return int(jobs)


def code_model(parsed: Parsed, option: str) -> str:
    model = parsed.last(option)
    if model not in _CODE_MODELS:
        raise unsupported(f"{option}={model}", "the models are small and medium")
    return _CODE_MODELS[model]
