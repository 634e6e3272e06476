"""The project's tracked text: what of it may be sent, and where it speaks of what a rule does."""

import os
import re
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from itertools import islice
from math import log2
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from memcurator.errors import MemcuratorError
from memcurator.files import decode
from memcurator.health.codebase.definitions import DOCUMENTS, MAX_FILE_BYTES, is_foreign
from memcurator.health.codebase.repository import Repository
from memcurator.language.words import STOP_WORDS, stem, words
from memcurator.model.progress import Progress

LINES_BEFORE, LINES_AFTER = 6, 14

_PRIVATE = re.compile(
    r"(?:^|/)(?:\.\w*env[^/]*|[^/]*\.env(?:\.[^/]*)?|env(?:\.(?:prod|dev|stag|test)\w*)?"
    r"|\.dev\.vars|\.(?:npmrc|pypirc|netrc|pgpass|htpasswd)|[^/]*kubeconfig"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)[^/]*|[^/]*\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|asc|tfvars|tfstate)"
    r"|[^/]*(?:secret|credential|service.?account)s?(?:[._-][^/]*)?\.(?:json|ya?ml|toml|ini|txt|properties)"
    r"|[.\w-]*(?:secret|credential)s?|\.?secrets/.*|[^/]*\.(?:local|override)\.\w+)$",
    re.IGNORECASE,
)
_GENERATED = re.compile(r"(?:[.-]lock(?:\.\w+|b)?|\.(?:sum|min\.\w+|map|svg|snap|jsonl|csv|tsv))$")
_ONLY_WORDS = bytes(it if it > 127 or chr(it).isalnum() or it == 95 else 32 for it in range(256))
_APART = bytes(it if it > 127 or chr(it).isalnum() or it == 10 else 32 for it in range(256))
_HUMP = re.compile(r"[A-Z](?<=[a-z0-9][A-Z])")
_SHORTEST_STEM = 4
_COMMON = 0.3  # a word in more of the files than this does not help to choose among them
MANY_FILES = 12
_HITS_COUNTED, _LINES_TRIED = 60, 6  # of a word in a file, and of a file's best lines


class Passage(NamedTuple):
    score: float
    path: str
    lines: range  # counted from 0
    best: int


Weights = Mapping[str, float]  # of lower-case pieces of text that a line may hold


class Code:
    def __init__(self, repository: Repository, progress: Progress) -> None:
        self._root = repository.root
        self._real = cache(os.path.realpath)
        self.text = lru_cache(maxsize=1 << 13)(self._read)
        self.page = lru_cache(maxsize=1 << 11)(lambda path: Page(path, self.text(path)))
        self._beginning_with, self.holding = cache(self._look_up), cache(self._holding)

        # What is not sent still shows that a name is in use.
        ignored = repository.listed("--cached", "--ignored", "--exclude-standard")
        withheld, every = {*repository.untracked, *ignored}, sorted(repository.files)
        self._names = names = [
            name for name in every if not (is_foreign(name) or _GENERATED.search(name))
        ]
        self.sendable: dict[str, int] = {}  # with the number of different words in each
        # Files by their number: millions of names in lists would keep the garbage collector busy.
        self._holders: defaultdict[str, array[int]] = defaultdict(lambda: array("I"))
        for number, name in enumerate(names):
            if number % 500 == 0:
                progress(number, len(names))
            if text := self.text(name):
                for word in (held := _vocabulary(f"{name} {text}")):
                    self._holders[word].append(number)
                if name not in withheld and may_be_sent(name, text):
                    self.sendable[name] = len(held)
        self._words = sorted(self._holders)
        usual = sum(self.sendable.values()) / max(len(self.sendable), 1)
        self._brevity = {
            name: 1 / (0.65 + 0.35 * size / usual) for name, size in self.sendable.items()
        }

    def _read(self, name: str) -> str:
        """Nothing for what is no text, and for a link, which may lead out of the project."""
        path = os.path.join(self._root, name)
        folder = os.path.dirname(path)
        try:
            is_plain = (
                os.path.isfile(path) and not os.path.islink(path) and self._real(folder) == folder
            )
            if not is_plain or os.path.getsize(path) > MAX_FILE_BYTES:
                return ""
            with open(path, "rb") as file:
                return as_text(file.read())
        except OSError:
            return ""

    def _holding(self, name: str) -> list[str]:
        """The first few files of code and of prose that have this very name, sendable or not."""
        parts = set(_plain_words(name).lower().split()) if name.isascii() else set(words(name))
        holders = sorted((self._holders.get(part, ()) for part in parts), key=len)
        numbers = set(holders[0]).intersection(*holders[1:3]) if holders else set()
        likely = (self._names[number] for number in numbers)
        edges = rf"(?<!\w{re.escape(name)})" * name[0].isalnum() + r"(?!\w)" * name[-1].isalnum()
        whole = re.compile(re.escape(name) + edges, re.ASCII)
        found: list[str] = []
        for path in sorted(likely, key=lambda path: (is_prose(path), is_test(path), path)):
            if len(found) < MANY_FILES and whole.search(self.text(path)):
                found.append(path)
        return found

    def weights(self, text: str) -> dict[str, float]:
        """Its words, cut to what their inflections share. The rarer here, the heavier."""
        telling = sorted(set(words(f"{text} {_apart(text)}")) - STOP_WORDS)
        stems = (word[: Prefix.similarity(word, stem(word))] for word in telling)
        cut = (
            it if len(it) >= _SHORTEST_STEM else word
            for it, word in zip(stems, telling, strict=True)
        )
        counts = {
            it: len(self._beginning_with(it)) for it in cut if len(it) > 2 or not it.isascii()
        }
        return {_as_sought(it): self.rarity(count) for it, count in counts.items() if count}

    def rarity(self, files: int) -> float:
        """In steps, so that a new file elsewhere seldom changes what is found for a rule."""
        return max(int(log2(len(self.sendable) + 8)) - int(log2(files)), 0.5)

    def files_about(self, weights: Weights) -> dict[str, float]:
        scores: dict[str, float] = defaultdict(float)
        for word, weight in weights.items():
            holders = self._beginning_with(word.strip())
            for path in holders if len(holders) <= _COMMON * len(self.sendable) + 20 else ():
                scores[path] += weight * self._brevity[path]
        return scores

    def _look_up(self, beginning: str) -> tuple[str, ...]:
        start = bisect_left(self._words, beginning)
        end = bisect_left(
            self._words, beginning + ("\uffff" if len(beginning) >= _SHORTEST_STEM else " ")
        )
        numbers = set[int]().union(*(self._holders[word] for word in self._words[start:end]))
        return tuple(filter(self.sendable.__contains__, map(self._names.__getitem__, numbers)))


class Page:
    """A text made ready to search: each line in lower case, then its words between spaces."""

    def __init__(self, path: str, text: str) -> None:
        self.path, self.lines = path, text.split("\n")
        self._name, self._text = _searchable(path), _searchable(text)

    def passages(self, weights: Weights, among: Collection[int] | None = None) -> Iterator[Passage]:
        """Around the lines that say most, best first and apart. The path's words count too."""
        held: defaultdict[int, list[str]] = defaultdict(list)
        worth: dict[int, float] = defaultdict(float)
        for word, weight in weights.items():
            for at in islice(self._lines_with(word), _HITS_COUNTED):
                held[at].append(word)
                worth[at] += weight
        named = {word for word in weights if word in self._name}
        tried = sorted(
            sorted(worth if among is None else worth.keys() & among),
            key=worth.__getitem__,
            reverse=True,
        )
        found = []
        for at in tried[:_LINES_TRIED] or ([0] if among is None else []):
            around = range(max(at - LINES_BEFORE, 0), min(at + LINES_AFTER, len(self.lines)))
            said = named.union(*map(held.__getitem__, held.keys() & around))
            score = (
                sum(map(weights.__getitem__, said))
                + (worth[at] + sum(map(weights.__getitem__, named))) / 2
            )
            found.append((-score, at, around))
        taken: set[int] = set()
        for score, at, around in sorted(found, key=lambda each: each[:2]):
            if at not in taken:
                free = set(around) - taken
                taken |= free
                yield Passage(-score, self.path, range(min(free), max(free) + 1), at)

    def _lines_with(self, word: str) -> Iterator[int]:
        text, line, start = self._text, 0, 0
        while (found := text.find(word, start)) >= 0:
            line += text.count("\n", start, found)
            yield line
            start = text.find("\n", found)


def _searchable(text: str) -> str:
    apart = _apart(text).lower().encode(errors="replace").translate(_APART).decode()
    pairs = zip(text.lower().split("\n"), apart.split("\n"), strict=True)
    return "".join([f"{line} {words} \n" for line, words in pairs])


def as_text(data: bytes) -> str:
    with suppress(MemcuratorError):
        return "" if b"\0" in data[:8000] else decode(data, "code")
    return ""


def may_be_sent(path: str, text: str) -> bool:
    return not _PRIVATE.search(path) and "PRIVATE KEY" not in text


def is_prose(path: str) -> bool:
    return path.lower().endswith(DOCUMENTS)


def is_test(path: str) -> bool:
    return bool(re.search(r"(?:^|[/._-])(?:tests?|specs?|fixtures?)[/._-]", path))


def _apart(text: str) -> str:
    """`openPool` as `open Pool`."""
    return _HUMP.sub(lambda hump: " " + hump[0], text)


def _as_sought(word: str) -> str:
    """A stem is the beginning of a word, and a short word is all of one."""
    return word if not word.isascii() else f" {word}" + " " * (len(word) < _SHORTEST_STEM)


def _plain_words(text: str) -> str:
    return b" ".join(set(text.encode().translate(_ONLY_WORDS).split())).decode()


def _vocabulary(text: str) -> set[str]:
    """Each name whole, and its parts."""
    names = _plain_words(text)
    return {*names.lower().split(), *words(_apart(names))}
