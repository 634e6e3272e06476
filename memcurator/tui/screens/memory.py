"""Stored memory: browse it by topic, walk the findings, and stage what should change."""

from collections.abc import Iterator

from textual.content import Content
from textual.widget import Widget

from memcurator.agents.deliveries import Delivered, load_deliveries
from memcurator.errors import MemcuratorError
from memcurator.model.changes import Rename, Unreject
from memcurator.model.health import Finding
from memcurator.model.memory import Entry, Memory
from memcurator.model.progress import Progress
from memcurator.model.topics import Category
from memcurator.review import filters, steps
from memcurator.review.browsing import (
    ORDERS,
    VIEWS,
    Branch,
    Browser,
    Order,
    View,
    branches,
    by_entry,
    in_order,
    under,
)
from memcurator.review.open_review import filing
from memcurator.review.review import typed_topic
from memcurator.text import count
from memcurator.tui import keys, system
from memcurator.tui.common_view import Side
from memcurator.tui.dialogs.conflict import ConflictChoice
from memcurator.tui.dialogs.form import Field, Form, entry_form
from memcurator.tui.dialogs.simple import category_picker
from memcurator.tui.screens import memory_view as view
from memcurator.tui.screens.base import COMMON
from memcurator.tui.screens.staged import StagedScreen
from memcurator.tui.text import Block, Part, labelled, line
from memcurator.tui.widgets.lines import Pane, Rows

MERGED_SHOWN = 5


class MemoryScreen(StagedScreen):
    NAME = "memory"
    KEYS = keys.MEMORY + COMMON

    def __init__(self) -> None:
        super().__init__()
        self.rows: Rows[Entry] = Rows(self._draw_entry)
        self.topics = Rows(view.branch_row, id="topics")
        self.view: View = "all"
        self.order: Order = "topic"
        self.browser = Browser(Memory(), Memory())
        self._in_topics = False
        self._checked: tuple[Memory, list[Finding]] | None = None
        self._findings: list[Finding] = []
        self._flags: dict[str, list[Finding]] = {}
        self._in_context: set[str] | None = None
        self._deliveries: dict[str, Delivered] = {}
        self._found: list[Entry] = []
        self._listed: Branch | None = None

    @property
    def moved(self) -> Pane:
        return self.topics if self._in_topics else self.rows

    @property
    def _has_imports(self) -> bool:
        """Their files can change while the store stands still."""
        return any(entry.imported_from for entry in self.staging.stored.live)

    def body(self) -> Iterator[Widget]:
        yield Widget(self.topics, Widget(self.rows, self.details, classes="column"), id="browser")

    def enter(self) -> None:
        self.staging.refresh()
        stored, curator = self.staging.stored, self.curator
        self._deliveries = load_deliveries(curator.store)
        if self._checked and self._checked[0] is stored and not self._has_imports:
            return

        warnings: list[str] = []

        def check(progress: Progress) -> tuple[set[str], list[Finding]]:
            self.browser.filter("all").prepare()
            findings = curator.health().check(stored, progress=progress, warn=warnings.append)
            return curator.fitting_ids(stored), findings

        def show(result: tuple[set[str], list[Finding]]) -> str:
            self._in_context, self._checked = result[0], (stored, result[1])
            self._find()
            return " ".join(warnings)

        self.draw()
        self.in_background("Checking health", check, show)

    async def do_filter(self) -> None:
        await super().do_filter()
        self.call_after_refresh(self.browser.filter(self.view).prepare)

    def filter_hint(self) -> str:
        return filters.SYNTAX

    def refilter(self) -> None:
        self._find()
        self.rows.go_to(0)

    def standing(self) -> Part:
        findings = view.tally(self._findings, self.key_for("next")) if self._checked else ""
        return line(self.staged(), findings)

    def applies(self, action: str) -> bool:
        if action in ("fix", "approve"):
            return self.finding() is not None
        if action in ("drop", "edit", "merge", "category", "restore"):
            entry = self.rows.current
            is_gone = self.view == "rejected" or bool(entry and entry.pruned)
            return entry is not None and is_gone == (action == "restore")
        return bool(self._findings) if action == "next" else True

    def copied(self) -> str:
        return "\n".join(entry.text for entry in self.rows.selected)

    def _catch_up(self) -> None:
        """Follow the staged changes and the topic under the cursor."""
        staging = self.staging
        if self.browser.memory is not staging.memory or self.browser.stored is not staging.stored:
            self.browser = Browser(staging.stored, staging.memory)
            self._find()
        elif self.topics.current != self._listed:
            self._list()
            self.rows.go_to(0)

    def draw(self) -> None:
        self._catch_up()
        self.topics.display = self._in_topics or not self.shell.is_narrow
        self.topics.set_class(not self._in_topics, "-idle")
        self.rows.set_class(self._in_topics, "-idle")
        self.topics.entitle("Topics")
        self.rows.entitle(view.views(self.view), view.position(self.rows.cursor, self.rows.rows))
        entry = self.rows.current
        if entry is None:
            self.rows.show(view.empty(self.view, self.filter, self.key_for, bool(self._checked)))
        self.details.entitle(entry.topic if entry else "Details", self._budget(entry))
        self.details.show(self._details(entry, self._flags.get(entry.id, [])) if entry else [])

    def _details(self, entry: Entry, findings: list[Finding]) -> list[Block]:
        look = view.Look(self.key_for, self.details.room, self.app.no_color)
        blocks = view.details(self.browser, entry, findings, look)
        is_stored = entry.id in self.browser.stored.entries
        return [*blocks, view.deliveries(self._deliveries.get(entry.id))] if is_stored else blocks

    def _find(self) -> None:
        if self._checked:
            checked, findings = self._checked
            self._findings = steps.open_findings(findings, checked, self.browser.memory)
            self._flags = by_entry(self._findings)
        facts = filters.Facts(self._flags, self._deliveries)
        found = self.browser.find(self.view, self.filter, facts)
        self._found = in_order(found, self.order, self._deliveries)
        self.topics.fill(branches(self._found), identify=lambda branch: branch.path)
        self._list()

    def _list(self) -> None:
        self._listed = self.topics.current
        entries = under(self._found, self._listed.path if self._listed else "")
        self.rows.fill(entries, identify=lambda entry: entry.id)

    def _draw_entry(self, entry: Entry, width: int) -> Content:
        flags = view.flags(entry, self._flags.get(entry.id, []))
        if self.order != "topic":
            flags = line(flags, view.delivery_count(self._deliveries.get(entry.id)))
        fits = entry.id in (self._in_context or ())
        return view.entry_row(self.browser, entry, flags, fits, width)

    def _budget(self, entry: Entry | None) -> str:
        if entry is None or self._in_context is None or entry.pruned or self.view == "rejected":
            return ""
        if entry.id in self._in_context:
            return "* fits the context budget"
        return "over the context budget"

    def finding(self) -> Finding | None:
        entry = self.rows.current
        return next(iter(self._flags.get(entry.id, ())), None) if entry else None

    def selection(self) -> list[Entry]:
        """The live entries in the range."""
        if not self.rows.selected:
            raise MemcuratorError(f"There is no entry here. {self.key_for('add')} adds one.")
        live = [entry for entry in self.rows.selected if not entry.pruned]
        if not live or self.view == "rejected":
            raise MemcuratorError(
                f"That is not in memory now; {self.key_for('restore')} restores it."
            )
        return live

    def settle(self, step: steps.Step) -> str:
        """Stage a step, then go on: to the next finding if it dealt with one, else down."""
        was_flagged, entry = self.finding() is not None, self.rows.current
        message = self.stage(step)
        self._catch_up()
        now = self.rows.current
        if was_flagged and self.finding() is None:
            self.rows.seek(lambda entry: entry.id in self._flags)
        elif not was_flagged and entry and now and now.id == entry.id:
            self.rows.move(1)
        return message

    def on_rows_clicked(self, event: Rows.Clicked) -> None:
        self._in_topics = event.rows is self.topics

    def do_pane(self) -> None:
        self._in_topics = not self._in_topics

    async def do_back(self) -> None:
        if self._in_topics:
            self._in_topics = False
        else:
            await super().do_back()

    def do_next(self, step: int = 1) -> None:
        self._in_topics = False
        if not self.rows.seek(lambda entry: entry.id in self._flags, step):
            done = "Nothing here is flagged." if self._checked else "The check is still running."
            raise MemcuratorError(done)

    def do_previous(self) -> None:
        self.do_next(-1)

    def do_other_match(self) -> None:
        finding, entry = self.finding(), self.rows.current
        others = (
            set(finding.ids) - {entry.id} if entry and finding and finding.is_overlap else set()
        )
        if not self.rows.seek(lambda each: each.id in others):
            raise MemcuratorError("No other entry in this list shares a finding with this one.")

    def do_next_view(self, step: int = 1) -> None:
        self.view = VIEWS[(VIEWS.index(self.view) + step) % len(VIEWS)]
        self.topics.go_to(0)
        self.refilter()

    def do_previous_view(self) -> None:
        self.do_next_view(-1)

    async def do_tidy(self) -> str | None:
        from memcurator.tui.dialogs.tidy import tidy

        return await tidy(self)

    def do_sort(self) -> str:
        self.order = ORDERS[(ORDERS.index(self.order) + 1) % len(ORDERS)]
        self.refilter()
        return "Sorted by topic." if self.order == "topic" else f"The {self.order} come first."

    async def do_at_source(self) -> None:
        from memcurator.health.imported import line_now
        from memcurator.tui.screens.audit import show_rule

        await show_rule(self.shell, *line_now(self.selection()[0], self.curator.checkout.root))

    async def do_fix(self) -> str | None:
        finding = self.finding()
        if finding and finding.kind == "conflict" and self.rows.range_start is None:
            await self._choose_between(finding)
            return None
        flagged = (self._flags[each.id] for each in self.rows.selected if each.id in self._flags)
        if not (findings := list({each[0].ids: each[0] for each in flagged}.values())):
            raise MemcuratorError(f"Nothing here is flagged; {self.key_for('next')} finds what is.")
        return self.settle(steps.fix(findings, self.browser.memory))

    async def _choose_between(self, conflict: Finding) -> None:
        older, newer = (self.browser.memory.entries[each] for each in conflict.ids)
        choices = {
            "Keep both": lambda: self.settle(steps.confirm([older, newer], conflict)),
            "Keep the older, and prune the newer": lambda: self.settle(steps.prune([newer])),
            "Keep the newer, and prune the older": lambda: self.settle(steps.prune([older])),
        }
        sides = Side("Older", older.added, older.text), Side("Newer", newer.added, newer.text)
        await self.app.push_screen(ConflictChoice(*sides, choices))

    def do_approve(self) -> str:
        return self.settle(steps.confirm(self.selection(), self.finding()))

    def do_drop(self) -> str:
        selected = self.rows.selected
        if self.view != "pruned" and selected and all(entry.pruned for entry in selected):
            return self.do_restore()
        return self.settle(steps.prune(self.selection()))

    def do_restore(self) -> str:
        if self.view == "rejected" and self.rows.selected:
            changes = [Unreject(entry.id) for entry in self.rows.selected]
            return self.stage(("Took the rejection back; its session offers it again", changes))
        return self.stage(steps.restore(self.rows.selected))

    def do_pin(self) -> str:
        return self.stage(steps.toggle_pin(self.selection()))

    def do_scope(self) -> str:
        return self.stage(steps.toggle_global(self.selection()))

    async def do_open(self) -> None:
        if self._in_topics:
            self._in_topics = False
        else:
            await self._show_history()

    async def do_edit(self) -> None:
        from memcurator.tui.dialogs.rewrite import from_evidence

        entry, memory = self.selection()[0], self.browser.memory

        def stage(text: str, topic: str) -> str:
            return self.stage(steps.edit(entry, text, typed_topic(topic, memory)))

        rewrite = from_evidence(self.curator, [source.quote for source in entry.sources])
        above = view.sources(entry)
        await self.app.push_screen(
            entry_form("Edit", entry.text, entry.topic, memory, stage, above=above, rewrite=rewrite)
        )

    def do_edit_outside(self) -> str:
        entry = self.selection()[0]
        return self.stage(steps.edit(entry, system.edit_outside(self.app, entry.text), entry.topic))

    async def do_add(self) -> None:
        def stage(text: str, topic: str) -> str:
            return self.stage(
                steps.add(text, *filing(text, typed_topic(topic, self.browser.memory)))
            )

        await self.app.push_screen(entry_form("Add an entry", "", "", self.browser.memory, stage))

    async def do_merge(self) -> None:
        from memcurator.tui.dialogs.rewrite import merge_form

        group = steps.merge_group(self.selection(), self.finding(), self.browser.memory)
        form = merge_form(
            self.curator,
            f"Merge {count(len(group), 'entry')}; every source is kept",
            [entry.text for entry in group],
            steps.merge_offer(group),
            lambda text: self.settle(steps.merge(group, text)),
            above=[
                labelled(str(at), each.text, 2) for at, each in enumerate(group[:MERGED_SHOWN], 1)
            ],
        )
        await self.app.push_screen(form)

    async def do_category(self) -> None:
        entries = self.selection()

        def stage(category: Category) -> str:
            return self.stage(steps.recategorise(entries, category))

        await self.app.push_screen(category_picker(entries[0].category, stage))

    async def do_move(self) -> None:
        entries = self.selection()
        field = Field("Topic", entries[0].topic, suggestions=list(self.browser.memory.topics))
        title = f"Move {count(len(entries), 'entry')}"

        def stage(topic: str) -> str:
            return self.stage(steps.move(entries, typed_topic(topic, self.browser.memory)))

        await self.app.push_screen(Form(title, [field], stage))

    async def do_rename(self) -> None:
        branch = self.topics.current
        topic = branch.path if self._in_topics and branch else ""
        topic, topics = topic or self.selection()[0].topic, list(self.browser.memory.topics)
        if topic not in topics:
            raise MemcuratorError(f"{topic} is a folder of topics; rename them one by one.")
        field = Field("A new name, or a topic to merge into", topic, suggestions=topics)

        def stage(name: str) -> str:
            change = Rename(topic, typed_topic(name, self.browser.memory))
            return self.stage((f"Renamed {topic}; references follow", [change]))

        await self.app.push_screen(Form(f"Rename {topic}", [field], stage))

    async def _show_history(self) -> None:
        if (entry := self.rows.current) is None:
            raise MemcuratorError("There is no entry here.")
        past = view.past(entry, self.curator.store.history(), marks=self.app.no_color)
        await self.show_text(f"{entry.topic} {entry.id}", [*self._details(entry, []), *past])
