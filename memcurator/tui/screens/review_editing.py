"""The dialogs that a review opens to reword, merge, add, and read the transcript."""

from typing import TYPE_CHECKING

from memcurator.curation.item import Item
from memcurator.model.draft import Match
from memcurator.model.transcript import Transcript, Turn
from memcurator.redact import secrets_in
from memcurator.tui.screens import review_view as view
from memcurator.tui.screens.review_list import SUMMARY

if TYPE_CHECKING:
    from memcurator.tui.screens.review import ReviewScreen


async def edit(screen: "ReviewScreen") -> None:
    from memcurator.tui.dialogs.form import entry_form, summary_form

    review, summary = screen.review, screen.review.decisions.summary
    if summary and screen.subject == SUMMARY:
        await screen.app.push_screen(summary_form(summary, review.edit_summary))
        return
    item = screen.item()
    form = entry_form(
        "Edit",
        item.outcome,
        item.topic,
        review.known.memory,
        lambda text, topic: review.edit(item.key, text, topic),
    )
    await screen.app.push_screen(form)


def edit_outside(screen: "ReviewScreen") -> str:
    from memcurator.tui import system

    review, summary = screen.review, screen.review.decisions.summary
    if summary and screen.subject == SUMMARY:
        title, text = system.edit_summary_outside(screen.app, summary)
        message = review.edit_summary(title, text)
    else:
        item = screen.item()
        text = system.edit_outside(screen.app, item.outcome)
        message = review.edit(item.key, text, item.topic)
    return f"Redacted what you typed. {message}" if secrets_in(text) else message


async def merge(screen: "ReviewScreen", item: Item, match: Match) -> None:
    from memcurator.tui.dialogs.form import Field, Form

    replacing = match.relation == "conflict"
    form = Form(
        "Replace the stored entry; its history is kept" if replacing else "Merge",
        [Field("The entry will say", screen.review.merge_offer(item.key, match), lines=4)],
        lambda text: screen.move_on(screen.review.merge(item.key, match, text)),
        above=view.comparison(match.text, item.text, marks=screen.app.no_color),
    )
    await screen.app.push_screen(form)


async def add(screen: "ReviewScreen") -> None:
    from memcurator.tui.dialogs.form import entry_form

    sitting = screen.sitting

    def add_by_hand(text: str, topic: str) -> str:
        return _show_newest(screen, sitting.add_by_hand(text, topic))

    memory = sitting.review.known.memory
    await screen.app.push_screen(entry_form("Add an entry", "", "", memory, add_by_hand))


async def open_transcript(screen: "ReviewScreen") -> None:
    from memcurator.tui.dialogs.transcript import TranscriptDialog

    sitting, row = screen.sitting, screen.subject
    evidence = next(iter(row.proposed.evidence), None) if isinstance(row, Item) else None
    key = evidence.session if evidence else ""

    async def show(transcript: Transcript) -> None:
        def take(turn: Turn, text: str) -> str:
            return _show_newest(screen, sitting.add_from_line(transcript, turn, text))

        await screen.app.push_screen(TranscriptDialog(transcript, evidence, take))

    if transcript := sitting.transcript_at_hand(key):
        await show(transcript)
    else:
        await screen.wait_for("Reading", lambda progress: sitting.transcript(key, progress), show)


def _show_newest(screen: "ReviewScreen", message: str) -> str:
    screen.show_item(screen.review.decisions.items[-1].key)
    return message
