"""What each agent loads, and the rules of those files: to delete, reword or move."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import cast

from textual.content import Content
from textual.widget import Widget

from memcurator.errors import MemcuratorError
from memcurator.health.audit import wording
from memcurator.health.audit.survey import Agent, tokens_of
from memcurator.model.changes import Change
from memcurator.model.proposal import Proposal
from memcurator.review.lines import Fate, fates, making_way
from memcurator.rulefiles import edits
from memcurator.rulefiles.loading import LoadedFile
from memcurator.rulefiles.tree import Node
from memcurator.text import count, one_line, shorten
from memcurator.tui import keys, rules_view
from memcurator.tui.screens import audit_dialogs as dialogs
from memcurator.tui.screens import audit_view as view
from memcurator.tui.screens.audit_view import Ours, Row, Title, Unseen
from memcurator.tui.screens.base import COMMON
from memcurator.tui.screens.rules import RulesScreen
from memcurator.tui.shell import Shell
from memcurator.tui.text import Block, has_words, line, nothing_matches
from memcurator.tui.widgets.lines import Pane, Rows

NOTHING_LOADED = "No rule file, such as CLAUDE.md or AGENTS.md, is loaded here."


class AuditScreen(RulesScreen):
    """Lists one agent's files and what is flagged in them, or the rules of the open file."""

    NAME = "audit"
    KEYS = keys.AUDIT + COMMON

    def __init__(self) -> None:
        super().__init__()
        self.totals = Pane(id="totals")
        self.rows: Rows[Row] = Rows(self._row, is_stop=lambda row: not isinstance(row, Title))
        self.survey = self._after = self.curator.survey()
        self._agent_name = ""
        self._open: Path | None = None
        self._left_at = 0  # the overview's cursor, while a file is open
        self._by_record = False
        self._fates: dict[tuple[str, str], Fate] = {}
        self._most = 0  # tokens, which fill a bar

    def body(self) -> Iterator[Widget]:
        yield self.totals
        yield Widget(self.rows, self.details, classes="split")

    @property
    def agent(self) -> Agent:
        agents = self.survey.agents or self.survey.everyone
        costliest = max(agents, key=lambda agent: agent.tokens)
        return next((each for each in agents if each.name == self._agent_name), costliest)

    def enter(self) -> None:
        is_first = not self._agent_name
        self.survey = self.survey if is_first else self.curator.survey()
        self._agent_name = self.agent.name
        self.changed([])
        if is_first:
            self._go_to_heaviest()
        self.check()

    def concerns(self, proposal: Proposal) -> bool:
        return proposal.is_about_rules and any(":" in place for place in proposal.places)

    def places(self) -> list[str]:
        if isinstance(row := self.rows.current, Proposal):
            return [place for place in row.places if ":" in place]
        nodes = (each for each in [row, *self.rows.selected] if isinstance(each, Node))
        return list(dict.fromkeys(node.place for node in nodes))

    def all_places(self) -> list[str]:
        files = self.survey.files
        lines = files.rules_in(files.file(self._open)) if self._open else files.lines
        return [it.place for it in self.curator.personal().without(each.rule for each in lines)]

    def proposed(self) -> list[Proposal]:
        return [row] if isinstance(row := self.rows.current, Proposal) else super().proposed()

    def reload(self) -> None:
        self._fates = fates(self.staged.decided)
        self._after = self.curator.effects(self.staged.batch, self.survey).after
        self.refilter()

    def refilter(self) -> None:
        rows: Sequence[Row]
        if self._open:
            rows = self.survey.file(self._open).nodes
            sections = (node for node in rows if node.kind == "heading" and node.parent)
            self._most = max((node.tokens for node in sections), default=0)
            self._most = self._most or max((node.tokens for node in rows), default=0)
            if self._by_record:
                tracked = ((self.track(node.place), node) for node in rows)
                keyed = [(track.sort_key, node.line, node) for track, node in tracked if track]
                rows = [node for *_, node in sorted(keyed)]
        else:
            rows = view.overview(self.survey, self.agent, self.flagged)
            self._most = max(map(tokens_of, self.agent.files), default=0)
        if self.filter:
            rows = [row for row in rows if has_words(self._words(row), self.filter)]
        self.rows.fill(rows, _identity)

    def filter_hint(self) -> str:
        return "words, or how a rule fared: broken, followed, unused"

    def _go_to_heaviest(self) -> None:
        heaviest = max(self.agent.at_start, key=tokens_of, default=None)
        self.rows.go_to(0)
        self.rows.seek(lambda row: row is heaviest)

    def _words(self, row: Row) -> str:
        if isinstance(row, Proposal):
            return " ".join([row.group, row.text, *row.places])
        if isinstance(row, Node):
            return f"{row.text} {track.words if (track := self.track(row.place)) else ''}"
        return "" if isinstance(row, Title | Ours) else self.survey.name_of(row.path)

    def draw(self) -> None:
        survey, agent = self.survey, self.agent
        agents = [agent] if self._open and self.shell.is_narrow else survey.agents
        self.totals.display = bool(survey.agents)
        self.totals.entitle("Paid at every session start", "estimated")
        if survey.agents and self.totals.room:
            after = {each.name: each.tokens for each in self._after.everyone}
            self.totals.show(view.totals(agents, agent, after, self.totals.room))
        if self._open:
            self.rows.entitle(survey.short_name(self._open), f"{self.key_for('back')} goes back")
        else:
            title = f"What {agent.label} loads" if survey.agents else "Rule files"
            self.rows.entitle(f"{title}, {wording.FROM_DOCS}" if agent.from_docs else title)
        empty = Block("This file holds no rules." if self._open else NOTHING_LOADED, " ")
        self.rows.show([nothing_matches(self.filter) if self.filter else empty])
        title, blocks = self._details(self.rows.current)
        self.details.entitle(title)
        self.details.show(blocks)

    def _details(self, row: Row | None) -> tuple[str, list[Block]]:
        survey = self.survey
        if isinstance(row, Node):
            blocks = view.rule_details(row, self._fate(row), self.about(row.place))
            return f"Line {row.line:,}, {count(row.tokens, 'token')}", blocks
        if isinstance(row, Proposal):
            return row.places[0], [Block((row.text, "bold")), *self.about(row.places[0])]
        if isinstance(row, LoadedFile | Unseen):
            doing = self.doing.get(survey.name_of(row.path), "")
            blocks = view.file_details(survey, row.path, doing, self.details.room)
            return survey.short_name(row.path), blocks
        if isinstance(row, Ours):
            told = f"Your approved entries, as far as they fit. {self.key_for('open')} lists them."
            return "Memory", [*(Block(it) for it in (self.doing.get("Memory"), told) if it)]
        return "Details", []

    def _fate(self, node: Node) -> Fate | None:
        return self._fates.get((node.file.name, node.key))

    def _row(self, row: Row, width: int) -> Content:
        match row:
            case Node():
                flags = rules_view.mark(self.flags.get(row.place, ()))
                marks = line(flags, rules_view.strip(self.track(row.place)))
                return view.rule_row(row, self._fate(row), marks, self._most, width)
            case LoadedFile():
                return view.file_row(self.survey, self.agent, row, self._most, width)
            case Proposal():
                return view.flag_row(row, width)
            case Ours():
                return view.ours_row(row, width)
            case Unseen():
                return view.unseen_row(self.survey, row, width)
        return view.title_row(row, width)

    def applies(self, action: str) -> bool:
        row = self.rows.current
        if action in ("drop", "edit", "move"):
            return isinstance(row, Node)
        return {
            "open": row is not None and not self._open,
            "next_view": len(self.survey.agents) > 1,
        }.get(action, super().applies(action))

    def show_rule(self, path: Path, number: int) -> None:
        file = self.survey.file(path)
        if file.content.data is None:
            raise MemcuratorError(f"{file.name} no longer exists.")
        self._left_at = self._left_at if self._open else self.rows.cursor
        self._open, self.filter, self.rows.range_start = file.path, "", None
        self._by_record = False
        self.refilter()
        node = file.node_at(number)
        self.rows.go_to(file.nodes.index(node) if node else 0)
        self.rows.centre()

    def _located(self, place: str) -> tuple[Path, int]:
        name, _, number = place.rpartition(":")
        return self.survey.path_of(name), int(number)

    async def do_open(self) -> None:
        row = self.rows.current
        if isinstance(row, Proposal):
            self.show_rule(*self._located(self.places()[-1]))
        elif isinstance(row, LoadedFile | Unseen):
            self.show_rule(row.path, 1)
        elif isinstance(row, Ours):
            await self.do_memory()
        elif isinstance(row, Node):
            await self.show_text(row.place, self._details(row)[1])

    async def do_back(self) -> None:
        if not self._open or self.filter or self.rows.range_start is not None:
            await super().do_back()
        else:
            self._open = None
            self.refilter()
            self.rows.go_to(self._left_at)

    def do_next(self, step: int = 1) -> None:
        """From a file's last flag, on to those in other files."""
        if not self.flagged:
            raise MemcuratorError("Nothing is flagged.")
        if not self._open:
            self.rows.seek(lambda row: isinstance(row, Proposal), step)
            return
        places = sorted(self._located(place) for place in self.flags if ":" in place)
        lines = row.span if isinstance(row := self.rows.current, Node) else range(0)
        later = [place for place in places if place > (self._open, lines.stop)]
        earlier = [place for place in places if place <= (self._open, lines.start)]
        self.show_rule(*((later or places)[0] if step > 0 else (earlier or places)[-1]))

    def do_next_view(self, step: int = 1) -> None:
        names = [agent.name for agent in self.survey.agents]
        if len(names) < 2:
            raise MemcuratorError("No other agent is set up here.")
        self._agent_name = names[(names.index(self.agent.name) + step) % len(names)]
        self.refilter()
        if not self._open:
            self._go_to_heaviest()

    def do_sort(self) -> str:
        self._chosen()
        self._by_record = not self._by_record
        self.refilter()
        self.rows.go_to(0)
        return "The most broken come first." if self._by_record else "As they stand in the file."

    def do_rescan(self) -> str:
        self.enter()
        return "Read the files again."

    def _chosen(self) -> list[Node]:
        if nodes := [row for row in self.rows.selected if isinstance(row, Node)]:
            return nodes
        raise MemcuratorError(f"Open a file with {self.key_for('open')}, then choose a rule.")

    def _stage(self, verb: str, nodes: Sequence[Node], changes: Sequence[Change]) -> str:
        """Unless these are rewordings, the cursor goes on past them."""
        more = f" and {len(nodes) - 1:,} more" if nodes[1:] else ""
        about = f'{verb} "{shorten(one_line(nodes[0].text), 32)}"{more}'
        earlier = making_way(self.staged.decided, changes, nodes)
        message = self.staged.stage(about, changes, earlier=earlier)
        self.done(message)
        if verb != "Reword" and nodes[-1] in self.rows.rows:
            rest = range(self.rows.rows.index(nodes[-1]), len(self.rows.rows))
            staying = (at for at in rest if not self._fate(cast("Node", self.rows.rows[at])))
            self.rows.go_to(next(staying, rest.start))
        return message

    def do_drop(self) -> str:
        """Asked again of the same rules, it takes the deletion back."""
        nodes = self._chosen()
        if all((fate := self._fate(it)) and fate.word == "deleted" for it in nodes):
            earlier = making_way(
                self.staged.decided, (), [it for node in nodes for it in node.family]
            )
            return self.done(self.staged.stage("It stays after all", earlier=earlier))
        return self._stage("Delete", nodes, edits.deleting(nodes))

    async def do_edit(self) -> None:
        node = self._chosen()[0]
        edits.refuse_to_change(node)

        def reword(text: str) -> str:
            return self._stage("Reword", [node], edits.rewording(node, text))

        await self.app.push_screen(dialogs.rewording(node, self._fate(node), reword))

    async def do_move(self) -> None:
        nodes = self._chosen()
        await dialogs.move(
            self, self.survey, self.agent, nodes, lambda it: self._stage("Move", nodes, it)
        )


def _identity(row: Row) -> object:
    """What keeps the cursor on a row when the files are read again."""
    if isinstance(row, LoadedFile | Unseen):
        return row.path
    return row.id if isinstance(row, Proposal) else row.key if isinstance(row, Node) else row


async def show_rule(shell: Shell, path: Path, number: int) -> None:
    """Open the Audit screen on the rule at a line of a file, which no agent need load."""
    await shell.go("audit")
    screen = cast("AuditScreen", shell.main)
    await screen.attempt(lambda: screen.show_rule(shell.curator.checkout.root / path, number))
