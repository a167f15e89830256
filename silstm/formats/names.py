"""Any name, in places that reserve some characters. Those are percent-encoded, as in a URL."""

import re
from functools import lru_cache

_PERCENT = r"%(?=[0-9A-Fa-f]{2})"  # any other percent sign reads back as itself
_IN_TAG = re.compile(rf'{_PERCENT}|[\s<>\\|"]|\A[/#]|/\Z')
# What Windows refuses, what a folder's reader passes over, and what it takes for the suffix.
_IN_FILE = re.compile(
    rf'{_PERCENT}|[\x00-\x1f<>:"/\\|?*]|\A[.~]|\.(?=(txt|tsv|csv)\Z)'
    r"|\A(?=(con|prn|aux|nul|com\d|lpt\d)(\.|\Z)).",
    re.IGNORECASE,
)


def _encoded(match: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in match[0].encode())


@lru_cache(maxsize=1024)
def tag_name(name: str) -> str:
    """A slot's name or role inside a tag of the markup: `to city` is `to%20city`."""
    return _IN_TAG.sub(_encoded, name)


def file_stem(name: str) -> str:
    """A slot's name as its thesaurus file has it: `weather/attribute` is `weather%2Fattribute`."""
    return _IN_FILE.sub(_encoded, name)
