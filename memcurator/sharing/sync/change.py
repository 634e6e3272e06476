"""A change in the files that the store does not have, and the candidate that offers it."""

from msgspec import Struct
from msgspec.structs import replace

from memcurator.model.changes import Add, Change, Edit, Prune
from memcurator.model.draft import Candidate, Evidence
from memcurator.model.memory import Entry, Source
from memcurator.model.topics import is_global
from memcurator.redact import redact
from memcurator.sharing.exports.line import Line
from memcurator.text import shorten

CLASH = "changed both here and in the file"
EVERYWHERE = "would apply to all your projects"


class Incoming(Struct, frozen=True):
    line: Line  # as it would be stored; for a removal, as it is now, with the file that lacks it
    version: str  # what the files have
    anchor: str  # names this change in the source or the rejection that settles it
    entry: Entry | None = None  # what the store has under its id, live or pruned
    clash: bool = False

    def candidate(self, ref: str) -> Candidate:
        line = replace(self.line, text=redact(self.line.text), ref=redact(self.line.ref))
        evidence = Evidence(line.number, line.text, anchor=self.anchor, ref=ref)
        change, why = self._change(line, Source(ref, quote=line.text, anchor=self.anchor))
        if self.clash:
            why = f"{CLASH}: {why}"
        elif is_global(line.topic):
            why = f"{EVERYWHERE}: {why}"
        return Candidate(
            line.text,
            line.category,
            line.topic,
            (evidence,),
            0.9,
            why,
            "import",
            change=change,
            delicate=why.startswith((CLASH, EVERYWHERE)),
        )

    def _change(self, line: Line, source: Source) -> tuple[Change | None, str]:
        entry = self.entry
        if entry and not self.version:
            return Prune(entry.id, entry.rev), "deleted from the file, so approving prunes it"
        if entry and not entry.pruned:
            edit = Edit(
                entry.id, line.text, line.topic, line.category, sources=(source,), rev=entry.rev
            )
            if entry.text != line.text:
                return edit, f'edited in the file, replaces "{shorten(redact(entry.text), 200)}"'
            return edit, f"moved in the file, from {entry.topic}"
        if not line.id and not line.ref:
            return None, "typed into an exported file"
        if line.ref:
            source = Source(line.ref, line.added, anchor=self.anchor)
        entry_id = entry.id if entry else line.id
        add = Add(line.text, line.category, line.topic, sources=(source,), id=entry_id)
        return add, "in the file, but pruned here" if entry else "added in the file"


def joined(ours: Line, theirs: Line, base: str | None) -> Line | None:
    """Both sides' changes in one line, if one changed the words and the other only the place."""
    (our_words, our_place), (their_words, their_place) = (
        line.version.split(":") for line in (ours, theirs)
    )
    # With nothing agreed before, the same words in another topic follow the file.
    words, place = base.split(":") if base else ("", our_place)
    if our_words not in (words, their_words):
        if their_words != words:
            return None
        theirs = replace(theirs, text=ours.text)
    if our_place not in (place, their_place):
        if their_place != place:
            return None
        theirs = replace(theirs, topic=ours.topic, category=ours.category)
    return theirs
