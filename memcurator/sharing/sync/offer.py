"""A change in the files, as the user is asked about it."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from memcurator.language.topics import coin_topic
from memcurator.model.changes import Add, Edit, Prune, Reject
from memcurator.model.draft import Evidence
from memcurator.model.memory import Source
from memcurator.model.proposal import TEAM, Caution, Option, Proposal
from memcurator.model.topics import is_global
from memcurator.rulefiles.project import RuleFiles
from memcurator.sharing.exports.line import Line
from memcurator.sharing.sync.comparison import Incoming

WORTH = 0.85

CLASH = Caution("clash", "It was changed both here and in the file.")
EVERYWHERE = Caution("global", "It would apply to all your projects.")
STOP = Caution("stop", "It would stop your agent's calls. Your next export shares your choice.")


def offer(copies: Sequence[Incoming], files: RuleFiles) -> Proposal:
    """`copies` are the same change in several exports. One decision settles them all."""
    change = copies[0]
    line, entry = change.line.redacted(), change.entry
    line = replace(line, topic=line.topic or coin_topic(line.text, line.category))
    sources = tuple(
        Source(_cited(each.line, files), quote=line.text, anchor=each.anchor) for each in copies
    )
    commit = change.commit
    did, made = _made(change, line, replace(sources[0], commit=commit.id if commit else ""))
    options = [Option("Prune it" if isinstance(made, Prune) else "Take it", (made,))]
    cautions = tuple(_cautions(copies, line))
    if STOP in cautions and not isinstance(made, Prune):
        known = entry.when if entry else ()
        milder = tuple(it if it in known else replace(it, stop=False) for it in line.when)
        options = [
            Option("Take it with its stop", (made,)),
            Option("Take it as a reminder", (replace(made, when=milder),)),
        ]
    who = f"by {commit.author} in {commit.id[:7]}" if commit else f"in {sources[0].ref}"
    return Proposal(
        id=f"team-{change.anchor}",
        origin=TEAM,
        text=line.text,
        options=tuple(options),
        group=f"From {commit.author}" if commit else "Changed in the files",
        reason=f"{did} {who}.",
        evidence=tuple(
            Evidence(each.line.number, line.text, anchor=each.anchor, ref=source.ref)
            for each, source in zip(copies, sources, strict=True)
        ),
        cautions=cautions,
        places=(entry.id,) if entry else (),
        revisions={entry.id: entry.rev} if entry else {},
        rejecting=(Reject(line.text, line.category, line.topic, sources),),
        must_choose=len(options) > 1,
        worth=WORTH,
    )


def _cited(line: Line, files: RuleFiles) -> str:
    name = files.citation(line.path)
    return f"{name}:{line.number}" if line.number else name


def _made(change: Incoming, line: Line, source: Source) -> tuple[str, Add | Edit | Prune]:
    entry = change.entry
    if entry and not change.version:
        return "Deleted", Prune(entry.id, entry.rev)
    if entry and not entry.pruned:
        did = "Reworded" if entry.text != line.text else "Changed"
        return did, Edit(
            entry.id,
            line.text,
            line.topic,
            line.category,
            sources=(source,),
            files=None if line.files == entry.files else line.files,
            when=None if line.when == entry.when else line.when,
            rev=entry.rev,
        )
    if line.ref:
        source = Source(line.ref, line.added, anchor=source.anchor, commit=source.commit)
    return "Pruned here, but kept" if entry else "Added", Add(
        line.text,
        line.category,
        line.topic,
        sources=(source,),
        files=line.files,
        when=line.when,
        id=entry.id if entry else line.id,
    )


def _cautions(copies: Sequence[Incoming], line: Line) -> Iterator[Caution]:
    entry = copies[0].entry
    approved = entry.when if entry and not entry.pruned else ()
    if copies[0].clash:
        yield CLASH
    if is_global(line.topic):
        yield EVERYWHERE
    if copies[0].version and any(each.stop and each not in approved for each in line.when):
        yield STOP
