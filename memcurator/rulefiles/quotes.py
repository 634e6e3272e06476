"""Find the lines that a source quotes, though the file has since been added to or read anew."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

from memcurator.model.memory import Source
from memcurator.rulefiles.lines import RuleLine
from memcurator.rulefiles.tree import Node
from memcurator.text import letters

TELLING_LENGTH = 30  # fewer words may stand under several headings, with another sense under each


class Quotes:
    """For the lines of one file. An anchor changes with a line's headings; its words do not."""

    def __init__(self, lines: Sequence[RuleLine]) -> None:
        self._lines = lines
        self._named: dict[str, list[RuleLine]] = {}
        for line in lines:
            for name in dict.fromkeys([line.source.anchor, *map(letters, line.quotes)]):
                self._named.setdefault(name, []).append(line)

    def lines(self, source: Source, number: int) -> list[RuleLine]:
        """`number` is where it stood. There are several if the quote runs on over them."""
        same = self._named.get(source.anchor)
        alike = same or self._named.get(letters(source.quote), [])
        if not alike:
            return self._run(source.quote)
        if len(source.quote) < TELLING_LENGTH and len(alike) > 1 and not same:
            alike = [line for line in alike if line.line == number]
        return sorted(alike, key=lambda line: abs(line.line - number))[:1]

    def _run(self, quote: str) -> list[RuleLine]:
        """It begins where a node does. It ends with one too, unless it is cut or a lead-in's."""
        nodes, text, edges = self._layout
        start = text.find(letters(quote))
        end = start + len(letters(quote))
        covered = [node for node, at in zip(nodes, edges, strict=False) if start <= at < end]
        if start not in edges or not covered:
            return []
        if not (end in edges or quote.endswith("...") or covered[-1] not in self._holders):
            return []
        firsts = (next(filter(None, map(self._holders.get, it.family)), None) for it in covered)
        return list(dict.fromkeys(filter(None, firsts)))

    @cached_property
    def _holders(self) -> dict[Node, RuleLine]:
        return {node: line for line in self._lines for node in line.nodes}

    @cached_property
    def _layout(self) -> tuple[list[Node], str, list[int]]:
        """The nodes, their letters, and where those of each begin."""
        nodes = [it for line in self._lines[:1] for it in line.file.nodes if it.kind != "table"]
        rows = {line.node: line.own for line in self._lines if line.node.kind == "row"}
        parts = [letters(rows.get(node, node.text)) for node in nodes]
        return nodes, "".join(parts), [0, *accumulate(map(len, parts))]
