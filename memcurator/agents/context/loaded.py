"""Whether an agent already reads an entry's rule in the files that it loads.

Words decide, not ids or line numbers: an entry that was reworded since its export, or whose line
was deleted or lies past a cut, is one that the agent does not have.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from zlib import crc32

from memcurator import state
from memcurator.activity import short
from memcurator.errors import Blocked, MemcuratorError
from memcurator.files import read_text
from memcurator.home import Home
from memcurator.rulefiles.loading import LoadedFile, loaded_files
from memcurator.version import __version__


class LoadedText:
    def __init__(self, files: Iterable[LoadedFile], folder: Path = Path()) -> None:
        self._folder = folder
        self._files = [file for file in files if file.text]

    @classmethod
    def of(cls, agent: str, folder: Path, reading: Sequence[Path] = ()) -> "LoadedText":
        """The files of a session that began in `folder`, and is now `reading` these."""
        below = dict.fromkeys(each for path in reading for each in reversed(path.parents))
        files = loaded_files(agent, folder, below=below)
        return cls([it for it in files if it.at_start or any(map(it.comes_with, reading))], folder)

    def __bool__(self) -> bool:
        return bool(self._files)

    def says(self, digests: Iterable[str]) -> bool:
        return not self._said.isdisjoint(digests)

    @cached_property
    def _said(self) -> set[str]:
        said = (_remembered(it.path, it.text, self._folder, "said") for it in self._files)
        return set[str]().union(*said)


def holds(link: str, root: Path) -> bool:
    """False if the file of a linked entry's line is in this checkout, and no longer has it."""
    digest, _, name = link.partition(" ")
    with suppress(MemcuratorError):
        return digest in _remembered(root / name, read_text(root / name), root, "whole")
    return True


def _remembered(file: Path, text: str, folder: Path, kind: str) -> list[str]:
    """Loading the parser takes longer than a hook may, so its answer is kept, without words."""
    path = Home().cache / "said" / f"{short(f'{kind} {file}')}.json"
    version = [__version__, len(text), crc32(text.encode(errors="replace"))]
    saved = state.load_plain(path)
    if not (isinstance(saved, list) and saved[:1] == [version]):
        saved = [version, *_read(file, text, folder)]
        with suppress(Blocked):
            state.save(path, saved)
    return list(saved[1:])


def _read(file: Path, text: str, folder: Path) -> set[str]:
    from memcurator.agents.context.ranking import digest
    from memcurator.git import Checkout
    from memcurator.rulefiles.lines import lines_of
    from memcurator.rulefiles.project import RuleFiles
    from memcurator.rulefiles.reading import parse
    from memcurator.text_file import TextFile

    content = TextFile(file, text.encode(errors="replace"), "utf-8")
    lines = lines_of(parse(content, RuleFiles(Checkout(folder).root).name_of(file)))
    claims = {digest(claim) for line in lines for claim in line.claims}
    return claims | {digest(quote, is_quote=True) for line in lines for quote in line.quotes}
