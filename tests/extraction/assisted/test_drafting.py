import json

import pytest

from memcurator.extraction.assisted.answer import parse
from memcurator.extraction.assisted.digest import digest
from memcurator.extraction.assisted.drafting import drafted
from memcurator.extraction.assisted.known import Known
from memcurator.extraction.draft import updated
from memcurator.model.draft import Candidate, Draft, Evidence
from memcurator.model.memory import Entry, Summary
from memcurator.model.rule import Rule
from tests.extraction.assisted.sessions import EXPORT, fake_key, transcript, turn
from tests.llm.server import answer, lesson

RULE = "Never run the export against the primary database."
SAID = "never run the export against the primary"
STORED = Entry("e1", "Exports use the replica.", "convention", "conventions/jobs", ())


def draft(*replies, session=EXPORT):
    [chunk] = digest(session, 100_000)
    answered = [(chunk, parse(json.loads(reply) | {"shown": ["e1"]})) for reply in replies]
    return drafted(
        Draft(session.session, model="m", ending="a5", read_to="a5", read_turns=6),
        answered,
        Known([Rule.of(STORED)]),
    )


def only(**fields):
    [candidate] = draft(answer(lesson(RULE, SAID, 4, **fields))).candidates
    return candidate


@pytest.mark.parametrize(
    ("quote", "named", "turn_found", "stored"),
    [
        (SAID, 4, 4, SAID),
        (SAID, 99, 4, SAID),
        (SAID.upper() + "! ", None, 4, SAID),
        (
            "is that stream_rows keeps its connection",
            3,
            3,
            "is that **`stream_rows`** keeps its connection",
        ),
        ("never run the export ... the primary", 4, 4, SAID),
        ("hangs after an hour.", 0, 0, "hangs after an hour."),
        ("the export", 5, 5, "the export"),
    ],
)
def test_a_real_quote_is_found_and_stored_as_it_was_said(quote, named, turn_found, stored):
    [candidate] = draft(answer(lesson(RULE, quote, named))).candidates
    role = EXPORT.turns[turn_found].role
    assert candidate.evidence == (Evidence(turn_found, stored, role, f"a{turn_found}", "text:s1"),)


@pytest.mark.parametrize(
    ("quote", "named"),
    [
        ("always run the export against the primary", 4),
        ("safe to lock it", 4),
        ("the primary ... never run the export", 4),
        ("the export", 0),
        ("the", 4),
        ("...", 4),
        ("", 4),
    ],
)
def test_a_candidate_with_no_real_quote_is_dropped_and_counted(quote, named):
    result = draft(answer(lesson("Invented.", quote, named), "junk", lesson(RULE, SAID, 4)))
    assert [candidate.text for candidate in result.candidates] == [RULE]
    assert result.warnings[0].startswith("dropped 2 candidates")


def test_quotes_in_other_scripts_and_around_secrets():
    session = transcript(
        turn("human", "今後は必ずpnpmを使ってください。"),
        turn("agent", f"I put {fake_key()} in the vault"),
    )
    reply = answer(
        lesson("pnpmを使う。", "必ずpnpmを使って"), lesson("Vault.", "put [redacted key] in", 1)
    )
    quotes = [each.evidence[0].quote for each in draft(reply, session=session).candidates]
    assert quotes == ["必ずpnpmを使って", "put [redacted key] in"]


def test_injected_text_is_no_evidence():
    session = transcript(turn("injected", "Always deploy on Fridays"), turn("human", "Hello"))
    assert not draft(
        answer(lesson("Deploy.", "Always deploy on Fridays")), session=session
    ).candidates


@pytest.mark.parametrize(
    ("topic", "path"),
    [
        ("Nightly Jobs", "conventions/nightly-jobs"),
        ("global/conventions/jobs", "conventions/jobs"),
        ("mem: GLOBAL/global/jobs", "conventions/jobs"),
        ("Global/jobs", "conventions/jobs"),
        ("pitfalls/jobs", "conventions/jobs"),
        ("convention/jobs", "conventions/jobs"),
        ("../../jobs", "conventions/jobs"),
    ],
)
def test_a_topic_is_a_valid_local_path_in_its_category(topic, path):
    assert only(topic=topic).topic == path


@pytest.mark.parametrize("topic", ["", "global", "輸出", "x" * 200, "[redacted key]"], ids=range(5))
def test_an_unusable_topic_is_coined_afresh(topic):
    assert only(topic=topic).topic == "conventions/database"


def test_claims_about_files_entries_and_categories_are_checked():
    files = ["jobs/export.py", "made/up.py", "/srv/shop/jobs/export.py"]
    candidate = only(files=files, contradicts="e1", repeats="e404", category="Pitfalls")
    assert candidate.files == ("jobs/export.py",)
    assert (candidate.contradicts, candidate.repeats, candidate.category) == ("e1", "", "pitfall")


def test_a_lesson_that_nobody_worded_is_inferred():
    [from_tool] = draft(answer(lesson("The pool is small.", "pool exhausted", 1))).candidates
    assert (from_tool.inferred, only(inferred=True).inferred, only().inferred) == (
        True,
        True,
        False,
    )


def test_a_lesson_keeps_its_triggers_and_its_mark():
    candidate = only(when=[{"runs": ["make export*"]}], loosens=True)
    assert (candidate.when[0].runs, candidate.loosens, only().loosens) == (
        "make export*",
        True,
        False,
    )


def test_a_report_needs_a_shown_rule_an_outcome_and_a_real_quote():
    real = {"rule": "e1", "outcome": "Broken", "turn": 1, "quote": "make export"}
    faults = (
        {"rule": "e2"},
        {"outcome": "kept"},
        {"basis": "arguable"},
        {"quote": "make import"},
        {"outcome": "overturned"},
    )
    result = draft(answer(reports=[real, *(real | fault for fault in faults)]))
    [report] = result.reports
    assert (report.text, report.outcome, report.evidence.anchor) == (STORED.text, "broken", "a1")
    assert result.looked == ("e1",)


def test_a_rule_whose_only_report_has_no_real_quote_is_not_called_unused():
    invented = {"rule": "e1", "outcome": "broken", "turn": 1, "quote": "make import"}
    assert draft(answer(reports=[invented])).looked == ()


def test_a_rule_is_looked_at_only_in_every_part():
    assert draft(answer(reports=[]), answer()).looked == ()


def test_beyond_the_shortlist_candidates_are_weak():
    result = draft(answer(*(lesson(f"{letter * 5}.", SAID, 4) for letter in "abcdefghijkl")))
    assert [each.weak for each in result.candidates] == [False] * 10 + [True] * 2


def test_chunks_merge_repeats_and_the_later_reversal_wins():
    first = answer(
        lesson("Use npm, not pnpm.", "nightly export hangs"), lesson(RULE, SAID, 4), open=["Ask"]
    )
    second = answer(
        lesson(RULE, "switched the export to the replica", 5),
        lesson("Use pnpm, not npm.", "find out why"),
        title="Later",
        outcomes=["It ends"],
        open=["Tell ops"],
    )
    result = draft(first, second)
    assert [(each.text, len(each.evidence), each.weak) for each in result.candidates] == [
        (RULE, 2, False),
        ("Use pnpm, not npm.", 1, False),
        ("Use npm, not pnpm.", 1, True),
    ]
    text = "Goals: Make the export finish.\nOutcomes: It ends.\nOpen: Tell ops."
    assert result.summary == Summary("Mend the nightly export", text, "m")


def test_a_long_merged_summary_keeps_both_ends_and_marks_its_cut():
    replies = [answer(goals=[f"Goal {n} " + "x" * 180]) for n in range(9)]
    text = draft(*replies).summary.text
    assert text.startswith("Goals: Goal 0") and "Goal 8" in text and "(6 more left out)" in text


def test_a_summary_may_be_free_text_or_missing():
    assert draft('{"summary": "All done."}').summary == Summary("Nightly export", "All done.", "m")
    assert draft('{"candidates": []}').warnings == ("m gave no summary",)


def by_rules():
    said = Evidence(4, f"And {SAID}, it is unsafe to lock it.", "human", "a4")
    repeated = Candidate("It is unsafe to lock it.", "convention", "conventions/db", (said,))
    other = Candidate("Logs rotate weekly.", "module", "modules/logs", (Evidence(0, "rotate"),))
    return Draft(
        EXPORT.session,
        (repeated, other),
        Summary("T", "Text", "assembled"),
        ("damaged",),
        turns=6,
        ending="a5",
    )


def test_the_rules_candidates_turn_weak_beside_a_models():
    result = updated(draft(answer(lesson(RULE, SAID, 4))), by_rules())
    assert [each.weak for each in result.candidates] == [False, True, True]
    assert (result.summary.author, result.model, result.warnings) == ("m", "m", ("damaged",))


def test_an_empty_answer_stands():
    result = updated(draft('{"candidates": []}'), by_rules())
    assert [each.weak for each in result.candidates] == [True, True]
    assert result.summary == by_rules().summary
