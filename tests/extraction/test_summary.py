from memcurator.extraction.summary import assemble
from memcurator.model.memory import Summary
from tests.extraction.assisted.sessions import fake_key, transcript, turn


def test_each_part_is_drawn_from_its_place():
    session = transcript(
        turn("injected", "Always begin by reading the whole skill file."),
        turn("human", "Hi, can you fix the hang in the nightly export?"),
        turn("agent", "Let me look at the job first."),
        turn("tool", "Read", tool="Read", paths=("/srv/shop/README.md",)),
        turn("agent", "**Root cause:** the export never returns its connection.\n```\nx = 1\n```"),
        turn("human", "ok, let's use the replica for long reads"),
        turn("tool", "Edit", tool="Edit", paths=("/srv/shop/jobs/export.py",)),
        turn("tool", "Edit", tool="Edit", paths=("/srv/shop/pool.py",), failed=True),
        turn(
            "agent",
            "All tests pass.\n- Moved the export to a cursor.\nI haven't tested it on staging.",
        ),
    )
    text = (
        "Goals: Fix the hang in the nightly export.\n"
        "Decisions: Let's use the replica for long reads.\n"
        "Outcomes: Root cause: the export never returns its connection. "
        "Moved the export to a cursor. Changed export.py.\n"
        "Open: I haven't tested it on staging."
    )
    assert assemble(session) == Summary("Nightly export", text, "assembled")


def test_a_title_that_is_only_the_first_words_gives_way_to_the_goal():
    opening = "hey, please add retries to the uploader. It drops files when"
    session = transcript(turn("human", f"{opening} the link is slow."), title=f"{opening}...")
    assert assemble(session).title == "Add retries to the uploader"


def test_a_plan_names_the_goal_and_an_unanswered_request_stays_open():
    session = transcript(
        turn("injected", "# Plan: Split the billing module\nFirst, move things.", kind="plan"),
        turn("agent", "Created two packages for billing."),
        turn("human", "Why does the invoice page load twice on Safari?"),
    )
    lines = assemble(session).text.splitlines()
    assert lines[0] == "Goals: Split the billing module."
    assert lines[-1] == "Open: No reply yet to: Why does the invoice page load twice on Safari?"


def test_other_scripts_keep_their_text():
    for asked, done in [
        ("夜間のエクスポートを直してください。", "接続の解放漏れを修正しました。"),
        ("야간 내보내기를 고쳐 주세요.", "연결 누수를 모두 수정했습니다."),
    ]:
        summary = assemble(transcript(turn("human", asked), turn("agent", done)))
        assert summary.text == f"Goals: {asked}\nOutcomes: {done}"


def test_it_is_redacted_before_it_is_cut_and_stays_short():
    secret = f"Fixed the login of robin@corp-mail.io {'and then some ' * 8} with {fake_key()}."
    turns = [turn(role, f"{secret} Step {n}.") for n in range(500) for role in ("human", "agent")]
    summary = assemble(transcript(*turns, title=f"{'t' * 70} {fake_key()}"))
    assert "ghp_" not in repr(summary)
    assert "robin" not in repr(summary)
    assert len(summary.text) < 800


def test_a_session_with_nothing_to_say():
    assert assemble(transcript(title="")).text == "Untitled session"
