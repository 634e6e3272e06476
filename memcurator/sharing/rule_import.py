"""The rules in files that someone else wrote, as proposals."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from memcurator.errors import MemcuratorError
from memcurator.model.changes import Reject
from memcurator.model.draft import Evidence
from memcurator.model.memory import Memory
from memcurator.model.proposal import IMPORT, Option, Proposal
from memcurator.model.topics import GLOBAL
from memcurator.rulefiles import filing, phrasing
from memcurator.rulefiles.lines import QUOTE_LENGTH, RuleLine
from memcurator.rulefiles.omissions import Omission, tally
from memcurator.rulefiles.personal import Personal
from memcurator.sharing.exports.line import split_provenance
from memcurator.text import fingerprint, shorten, wording


class RuleImport(NamedTuple):
    proposals: list[Proposal]  # each with one option, which is one Add
    left_out: list[Omission]
    warnings: list[str]


def read_rules(
    paths: Iterable[Path], memory: Memory, personal: Personal, named: Collection[Path] = ()
) -> RuleImport:
    """What has been neither approved nor rejected. A file that was `named` must be readable."""
    files, found = personal.files, RuleImport([], [], [])
    decided = [*memory.entries.values(), *(it.as_entry() for it in memory.rejections.values())]
    sources = [source for entry in decided for source in entry.sources]
    known = {source.anchor for source in sources} | {wording(entry.text) for entry in decided}
    copies: dict[str, list[RuleLine]] = {}
    for path in paths:
        try:
            file = files.file(path)
            if file.content.data is None:
                raise MemcuratorError(f"cannot read {path}: there is no such file")
        except MemcuratorError as error:
            if path in named:
                raise
            found.warnings.append(f"Skipped: {error}")
            continue
        if "\ufffd" in file.content.text:
            found.warnings.append(f"{file.name} has bytes that are no text, and read as \ufffd.")
        imported = files.imported(file, sources)
        for line in files.lines_in(file):
            if line.left_out_as:
                words = line.node.text if line.node.kind == "code" else line.own
                omitted = Omission(line.source.ref, line.left_out_as, shorten(words, QUOTE_LENGTH))
                found.left_out.append(omitted)
            elif line not in imported and known.isdisjoint(
                (line.source.anchor, wording(line.text))
            ):
                copies.setdefault(wording(line.text), []).append(line)
    for text, lines in list(copies.items()):  # a heading that only names a subject adds nothing
        bare = wording(lines[0].own)
        is_known = bare != text and (bare in copies or bare in known)
        if is_known and not lines[0].paths and lines[0].own in lines[0].claims:
            copies.get(bare, []).extend(copies.pop(text))
    fresh = (lines for lines in copies.values() if not memory.is_forgotten(lines[0].text))
    found.proposals.extend(_proposal(lines, personal) for lines in fresh)
    if omitted_kinds := tally(found.left_out):
        found.warnings.append(
            f"Left out {omitted_kinds}; `memcurator import --left-out` lists them."
        )
    return found


def _proposal(lines: list[RuleLine], personal: Personal) -> Proposal:
    """For the copies of one rule. One that cites a source of its own keeps that."""
    line, sources = lines[0], tuple(each.source for each in lines)
    evidence = tuple(
        Evidence(each.line, it.quote, anchor=it.anchor, ref=it.ref)
        for each, it in zip(lines, sources, strict=True)
    )
    add, is_personal = filing.adding(line, personal.files), bool(personal.file_of(line.file.path))
    _, ref, added = split_provenance(line.node.source)
    if ref:
        sources = (replace(line.source, ref=ref, added=added), *(sources if is_personal else ()))
    add = replace(add, sources=sources, topic=add.topic.removeprefix(GLOBAL))
    cited = evidence[0].ref.rpartition(":")[0]
    return Proposal(
        fingerprint("import", wording(line.text)),
        IMPORT,
        line.text,
        (Option("Add it", (add,)),),
        group=cited,
        reason=f"stated in {cited}{', and personal until you share it' * is_personal}",
        evidence=evidence,
        places=tuple(each.place for each in lines),
        rejecting=(Reject(add.text, add.category, add.topic, sources),),
        worth=0.7 if phrasing.is_rule(line.text) else 0.5,
        kind="lesson",
    )
