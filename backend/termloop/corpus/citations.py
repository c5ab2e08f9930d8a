"""Short source names for term lists and sheets, whose recipients should not see the user's directory structure."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PureWindowsPath

_PATH_AND_RECORD = re.compile(r"(.*?)(, \w+ \d+(?: \(.*\))?)?", re.DOTALL)


def shorten_sources(sources: Sequence[str]) -> list[str]:
    """Return `sources`, with each path outside the working directory reduced to its shortest unique suffix.

    A record locator after the path, such as ", line 3", is kept.
    """
    names_and_records = [match.groups("") for source in sources if (match := _PATH_AND_RECORD.fullmatch(source))]
    # `PureWindowsPath` accepts both path separators.
    paths = {name: PureWindowsPath(name) for name in {name for name, _ in names_and_records}}
    external_paths = {name: path.parts[1:] for name, path in paths.items() if path.root or path.parts[:1] == ("..",)}
    suffix_counts = Counter(parts[start:] for parts in set(external_paths.values()) for start in range(len(parts)))
    short_names = {}
    for name, parts in external_paths.items():
        suffixes = (parts[-length:] for length in range(1, len(parts)))
        short_names[name] = "/".join(next((suffix for suffix in suffixes if suffix_counts[suffix] == 1), parts))
    return [short_names.get(name, name) + record for name, record in names_and_records]
