"""What each agent loads, and the rules of those files: to delete, reword, fold or move."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import cast

from textual.content import Content
from textual.widget import Widget

from memcurator.errors import MemcuratorError
from memcurator.health.audit import wording
from memcurator.health.audit.effects import Effects as Proposal
from memcurator.health.audit.findings import Finding, findings
from memcurator.health.audit.staging import Staging, Step, refuse_to_change
from memcurator.health.audit.survey import Agent, Survey, tokens_of
from memcurator.rulefiles.loading import LoadedFile
from memcurator.rulefiles.tree import Node, RuleFile
from memcurator.text import count
from memcurator.text_file import FileChanged
from memcurator.tui import keys
from memcurator.tui.dialogs.simple import Picker
from memcurator.tui.keyed import Outcome
from memcurator.tui.screens import audit_dialogs as dialogs
from memcurator.tui.screens import audit_view as view
from memcurator.tui.screens.audit_view import Row, Title, Unseen
from memcurator.tui.screens.base import COMMON, MainScreen
from memcurator.tui.shell import Shell
from memcurator.tui.text import GOOD, MUTED, WARNING, Block, Part, has_words, nothing_matches
from memcurator.tui.widgets.lines import Pane, Rows

NOTHING_LOADED = "No rule file, such as CLAUDE.md or AGENTS.md, is loaded here."


class AuditScreen(MainScreen):
    """Lists one agent's files and the findings, or the rules of the file that is open."""

    NAME = "audit"
    KEYS = keys.AUDIT + COMMON
    CSS = """
    AuditScreen #totals { height: auto; }
    AuditScreen.-wide .split > Rows { width: 3fr; }
    AuditScreen.-wide .split > #details { width: 2fr; }
    AuditScreen.-narrow .split > #details { height: 7; }
    """

    def __init__(self) -> None:
        super().__init__()
        self.totals = Pane(id="totals")
        self.rows: Rows[Row] = Rows(self._row, is_stop=lambda row: not isinstance(row, Title))
        self._staging: Staging | None = None
        self._agent_name = ""
        self._open: Path | None = None
        self._left_at = 0  # the overview's cursor, while a file is open
        self._findings: list[Finding] = []
        self._steps: dict[Node, Step] = {}
        self._tokens_after: dict[str, int] = {}
        self._most = 0  # tokens, which fill a bar

    def body(self) -> Iterator[Widget]:
        yield self.totals
        yield Widget(self.rows, self.details, classes="split")

    @property
    def staging(self) -> Staging:
        if self._staging is None:
            self._staging = Staging(Survey(self.curator.checkout.root), self.curator.store)
        return self._staging

    @property
    def survey(self) -> Survey:
        return self.staging.survey

    @property
    def agent(self) -> Agent:
        agents = self.survey.agents or self.survey.everyone
        costliest = max(agents, key=lambda agent: agent.tokens)
        return next((each for each in agents if each.name == self._agent_name), costliest)

    def enter(self) -> str:
        """Reads the files afresh. Findings may need git's history, so they follow."""
        is_first = not self._agent_name
        survey = self.survey if is_first else Survey(self.curator.checkout.root)
        given_up = self.staging.rescan(survey)
        self._agent_name, self._findings = self.agent.name, []
        self.refilter()
        self._restage()
        if is_first:
            self._go_to_heaviest()
        warnings: list[str] = []

        def found(result: list[Finding]) -> str:
            if survey is self.survey:
                self._findings = result
                self.refilter()
            return " ".join(warnings)

        self.in_background("Checking", lambda _: findings(survey, warn=warnings.append), found)
        return given_up

    def refilter(self) -> None:
        rows: Sequence[Row]
        if self._open:
            rows = self._file().nodes
            sections = (rule for rule in rows if rule.kind == "heading" and rule.parent)
            self._most = max((rule.tokens for rule in sections), default=0)
            self._most = self._most or max((rule.tokens for rule in rows), default=0)
        else:
            rows = view.overview(self.survey, self.agent, self._findings)
            self._most = max(map(tokens_of, self.agent.files), default=0)
        if self.filter:
            rows = [row for row in rows if has_words(self._words(row), self.filter)]
        self.rows.fill(rows, _identity)

    def _go_to_heaviest(self) -> None:
        heaviest = max(self.agent.at_start, key=tokens_of, default=None)
        self.rows.go_to(0)
        self.rows.seek(lambda row: row is heaviest)

    def _file(self) -> RuleFile:
        assert self._open
        return self.survey.file(self._open)

    def _words(self, row: Row) -> str:
        if isinstance(row, Finding):
            return " ".join([wording.KINDS[row.kind], *(f"{it} {it.text}" for it in row.places)])
        if isinstance(row, LoadedFile | Unseen):
            return self.survey.name_of(row.path)
        return row.text if isinstance(row, Node) else ""

    def _restage(self) -> None:
        proposal = Proposal(self.staging, self.curator.store)
        self._steps = proposal.steps
        self._tokens_after = {agent.name: agent.tokens for agent in self.survey.everyone}
        self._tokens_after |= {agent.name: tokens for agent, tokens in proposal.savings()}

    def draw(self) -> None:
        survey, agent, row = self.survey, self.agent, self.rows.current
        agents = [agent] if self._open and self.shell.is_narrow else survey.agents
        self.totals.display = bool(survey.agents)
        self.totals.entitle("Paid at every session start", "estimated")
        if survey.agents and self.totals.room:
            self.totals.show(view.totals(agents, agent, self._tokens_after, self.totals.room))
        if self._open:
            rules = self._file().nodes
            self.rows.entitle(survey.short_name(self._open), count(len(rules), "rule"))
            empty = "This file holds no rules."
        else:
            title = f"What {agent.label} loads" if survey.agents else "Rule files"
            found = (count(len(self._findings), "finding"), WARNING) if self._findings else ""
            self.rows.entitle(f"{title}, {wording.FROM_DOCS}" if agent.from_docs else title, found)
            empty = NOTHING_LOADED
        self.rows.show([nothing_matches(self.filter) if self.filter else Block(empty, " ")])
        title, blocks = self._details(row)
        self.details.entitle(title)
        self.details.show(blocks)

    def _details(self, row: Row | None) -> tuple[str, list[Block]]:
        survey = self.survey
        if isinstance(row, Node):
            blocks = view.rule_details(survey, row, self._steps.get(row), self._about(row))
            return f"Line {row.line:,}, {count(row.tokens, 'token')}", blocks
        if isinstance(row, Finding):
            return "Finding", view.finding_details(survey, row)
        if isinstance(row, LoadedFile | Unseen):
            room, compact = self.details.room, self.shell.is_narrow
            return survey.short_name(row.path), view.file_details(
                survey, row.path, room, compact=compact
            )
        return "Details", []

    def _row(self, row: Row, width: int) -> Content:
        match row:
            case Node():
                return view.rule_row(row, self._steps.get(row), self._about(row), self._most, width)
            case LoadedFile():
                return view.file_row(self.survey, self.agent, row, self._most, width)
            case Finding():
                is_staged = any(place.rule in self._steps for place in row.places)
                return view.finding_row(row, is_staged, width)
            case Unseen():
                return view.unseen_row(self.survey, row, width)
        return view.title_row(row, width)

    def _about(self, rule: Node) -> list[Finding]:
        return [each for each in self._findings if any(it.is_in(rule) for it in each.places)]

    def on_rows_resized(self) -> None:
        self.redraw()

    def standing(self) -> Part:
        if self._steps:
            staged, key = count(len(self._steps), "rule"), self.key_for("write")
            return f"Staged: {staged}. Nothing is written yet; {key} shows the diff.", MUTED
        if self._open:
            return f"{self.key_for('back')} goes back to the files.", MUTED
        return ""

    def applies(self, action: str) -> bool:
        row = self.rows.current
        is_rule = isinstance(row, Node | Finding)
        return {
            "open": row is not None and not self._open,
            "next": bool(self._findings),
            "fix": self._duplicate() is not None,
            "drop": is_rule,
            "edit": is_rule,
            "move": is_rule,
            "write": bool(self._steps),
            "undo": bool(self._steps),
            "range": bool(self._open),
            "next_view": len(self.survey.agents) > 1,
        }.get(action, True)

    def show_rule(self, path: Path, line: int) -> None:
        file = self.survey.file(path)
        if file.content.data is None:
            raise MemcuratorError(f"{file.name} no longer exists.")
        self._left_at = self._left_at if self._open else self.rows.cursor
        self._open, self.filter, self.rows.range_start = file.path, "", None
        self.refilter()
        rule = file.node_at(line)
        self.rows.go_to(file.nodes.index(rule) if rule else 0)
        self.rows.centre()

    async def do_open(self) -> None:
        row = self.rows.current
        if isinstance(row, Finding):
            self.show_rule(row.places[-1].file.path, row.places[-1].line)
        elif isinstance(row, LoadedFile | Unseen):
            self.show_rule(row.path, 1)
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
        """From a file's last finding, on to those in other files."""
        row = self.rows.current
        if not self._findings:
            raise MemcuratorError("There are no findings.")
        if not self._open:
            self.rows.seek(lambda row: isinstance(row, Finding), step)
            return
        places = sorted({(it.file.path, it.line) for each in self._findings for it in each.places})
        lines = row.span if isinstance(row, Node) else range(0)
        later = [place for place in places if place > (self._open, lines.stop)]
        earlier = [place for place in places if place <= (self._open, lines.start)]
        self.show_rule(*((later or places)[0] if step > 0 else (earlier or places)[-1]))

    def do_previous(self) -> None:
        self.do_next(-1)

    def do_next_view(self, step: int = 1) -> None:
        names = [agent.name for agent in self.survey.agents]
        if len(names) < 2:
            raise MemcuratorError("No other agent is set up here.")
        self._agent_name = names[(names.index(self.agent.name) + step) % len(names)]
        self.refilter()
        if not self._open:
            self._go_to_heaviest()

    def do_previous_view(self) -> None:
        self.do_next_view(-1)

    def do_rescan(self) -> str:
        return self.enter() or "Read the files again."

    async def _with_rules(self, verb: str, then: Callable[[list[Node]], Outcome]) -> None:
        """On the range or the rule under the cursor, or on the one chosen from a finding."""
        row = self.rows.current
        if isinstance(row, Node):
            rules = [each for each in self.rows.selected if isinstance(each, Node)]
            await self.attempt(lambda: then(rules))
        elif not (isinstance(row, Finding) and (rules := _rules_in(row))):
            raise MemcuratorError(f"Open a file with {self.key_for('open')}, then choose a rule.")
        elif len(rules) == 1:
            await self.attempt(lambda: then(rules))
        else:
            choices = {self._label(rule): [rule] for rule in rules}
            await self.app.push_screen(Picker(f"{verb} which?", choices, then))

    def _label(self, rule: Node) -> str:
        return f"{self.survey.short_name(rule.file.path)}:{rule.line}  {rule.text}"

    def _staged(self, step: Callable[[], str], *, move_on: bool = False) -> str:
        """A step that cannot be written, as in a file's old encoding, is taken back."""
        selected, message = self.rows.selected, step()
        try:
            self._restage()
        except MemcuratorError:
            self.staging.undo()
            self._restage()
            raise
        self.rows.range_start = None
        if move_on and selected and isinstance(last := selected[-1], Node) and last in self._steps:
            self.rows.go_to(self.rows.rows.index(last))
            rest = range(self.rows.cursor, len(self.rows.rows))
            unstaged = (at for at in rest if self.rows.rows[at] not in self._steps)
            self.rows.go_to(next(unstaged, self.rows.cursor))
        return message

    async def do_drop(self) -> None:
        def delete(rules: list[Node]) -> str:
            return self._staged(lambda: self.staging.delete(rules), move_on=True)

        await self._with_rules("Delete", delete)

    async def do_edit(self) -> None:
        async def ask(rules: list[Node]) -> None:
            rule = rules[0]
            refuse_to_change(rule)

            def reword(text: str) -> str:
                return self._staged(lambda: self.staging.reword(rule, text))

            await self.app.push_screen(dialogs.rewording(rule, self._steps.get(rule), reword))

        await self._with_rules("Reword", ask)

    async def do_move(self) -> None:
        stage = partial(self._staged, move_on=True)
        await self._with_rules("Move", partial(dialogs.move, self, self.staging, self.agent, stage))

    def _duplicate(self) -> Finding | None:
        row = self.rows.current
        about = self._about(row) if isinstance(row, Node) else [row]
        return next(
            (it for it in about if isinstance(it, Finding) and it.kind == "duplicate"), None
        )

    async def do_fix(self) -> None:
        if not (finding := self._duplicate()):
            raise MemcuratorError("Only a rule that is said twice can be folded.")
        copies = _rules_in(finding)

        def fold(kept: Node) -> str:
            others = [rule for rule in copies if rule is not kept]
            return self._staged(lambda: self.staging.fold(kept, others))

        choices = {self._label(rule): rule for rule in (copies if finding.alike else copies[:1])}
        await self.app.push_screen(Picker("Keep which? The others go", choices, fold))

    def do_undo(self) -> str:
        message = self.staging.undo()
        self._restage()
        return message

    def do_redo(self) -> str:
        message = self.staging.redo()
        self._restage()
        return message

    async def do_write(self) -> None:
        if Proposal(self.staging, self.curator.store).is_outdated and (given_up := self.enter()):
            raise MemcuratorError(f"{given_up} Press {self.key_for('write')} again for the rest.")
        if not self._steps:
            raise MemcuratorError("Nothing is staged.")
        proposal = Proposal(self.staging, self.curator.store)
        blocks = view.preview(proposal, marks=self.app.no_color)
        title = f"Write {count(len(proposal.rewrites), 'file')}?"
        await self.app.push_screen(
            dialogs.FilePreview(title, blocks, lambda: self._write(proposal))
        )

    def _write(self, proposal: Proposal) -> None:
        try:
            written = proposal.write()
        except FileChanged as error:
            again = f"{self.key_for('write')} shows the diff against the file as it is now."
            raise MemcuratorError(f"{error}. {self.enter()} {again}") from error
        self.shell.last_written = written
        self.enter()
        files = count(len(proposal.rewrites), "file")
        done = f"Wrote {files}. History ({self.key_for('history')}) can undo it."
        self.say(" ".join([done, *written.notes[:2]]), WARNING if written.notes else GOOD)


def _rules_in(finding: Finding) -> list[Node]:
    return [rule for place in finding.places if (rule := place.rule)]


def _identity(row: Row) -> object:
    """What keeps the cursor on a row when the files are read again."""
    if isinstance(row, LoadedFile | Unseen):
        return row.path
    if isinstance(row, Finding):
        return row.kind, tuple(map(str, row.places))
    return row.key if isinstance(row, Node) else row


async def show_rule(shell: Shell, path: Path, line: int) -> None:
    """Open the Audit screen on the rule at a line of a file, which no agent need load."""
    await shell.go("audit")
    screen = cast("AuditScreen", shell.main)
    await screen.attempt(lambda: screen.show_rule(shell.curator.checkout.root / path, line))
