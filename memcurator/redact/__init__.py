"""Replace secrets and personal data with placeholders, and leave engineering prose alone.

Every stored or sent text passes through here. A detector is compiled and run only when the text
holds one of its hints, and each pattern starts at a boundary or is bounded, so time stays linear.
"""

import os
from collections import defaultdict
from functools import cache, lru_cache

from memcurator.redact import assignments, credentials, keys, personal, private_keys, tables
from memcurator.redact.detector import Detector, Span, compiled, outline, typewritten
from memcurator.text import clean

_RAREST_FIRST = "zqxjkvbywgpfmculdrhsnioate."
_LINE_LENGTH = 400
_PASSES = 4  # hiding one secret can lay bare another that touched it


def redact(text: str) -> str:
    """The text, cleaned of invisible characters, with a placeholder for each secret."""
    return _scanned(text)[0]


def redact_folder(path: str) -> str:
    """With nothing beneath it, a home folder could be taken for a web route."""
    return redact(f"{path}/").removesuffix("/")


def redact_secrets(text: str) -> str:
    """As `redact`, but personal data stays. It is only for the copy that undoes a file's edit."""
    return _scan(text, None)[0]


def secrets_in(text: str) -> list[str]:
    """The kinds of thing that `redact` would hide, each named once."""
    return list(_scanned(text)[1])


def is_redacted(text: str) -> bool:
    return bool(compiled(r"\[redacted [a-z ]+\]").search(text))


@cache
def _detectors(home: str | None) -> tuple[Detector, ...]:
    """In the order that they run. With no user's home, those of secrets alone."""
    return (
        *private_keys.DETECTORS,
        *keys.DETECTORS,
        *credentials.DETECTORS,
        *assignments.DETECTORS,
        *tables.DETECTORS,
        *(() if home is None else (*personal.own_home(home), *personal.DETECTORS)),
    )


@cache
def _hints(home: str | None) -> dict[str, list[tuple[str, int]]]:
    """Each with its detector's position, under its rarest character, which most texts lack."""
    found = defaultdict(list)
    for position, detector in enumerate(_detectors(home)):
        for hint in detector.hints:
            found[min(hint, key=_RAREST_FIRST.find)].append((hint, position))
    return found


def _scanned(text: str) -> tuple[str, tuple[str, ...]]:
    """One line passes through several times on its way to the store, each layer making sure."""
    scan = _scan_line if len(text) <= _LINE_LENGTH else _scan
    return scan(text, os.path.expanduser("~"))


def _scan(text: str, home: str | None) -> tuple[str, tuple[str, ...]]:
    text = clean(text)
    plain = typewritten(text)
    shape = outline(plain)
    likely = (hints for character, hints in _hints(home).items() if character in shape)
    positions = {position for hints in likely for hint, position in hints if hint in shape}
    hinted = [_detectors(home)[position] for position in sorted(positions)]
    kinds = []
    for _ in range(_PASSES):
        before = text
        for detector in hinted:
            if spans := list(detector.find(plain)):
                text, plain = _hide(text, spans, detector.mark), _hide(plain, spans, detector.mark)
                kinds.append(detector.kind)
        if text == before:
            break
    return text, tuple(dict.fromkeys(kinds))


_scan_line = lru_cache(maxsize=1 << 15)(_scan)


def _hide(text: str, spans: list[Span], mark: str) -> str:
    kept, position = [], 0
    for start, end in spans:
        kept.append(text[position:start])
        position = end
    return mark.join([*kept, text[position:]])
