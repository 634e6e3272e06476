import threading

import pytest

from memcurator.config import load_settings
from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.model.changes import Add
from memcurator.tui import keys
from memcurator.tui.app import CuratorApp
from tests.sessions import CENTS, PNPM, write_session

NASTY = "Always keep [/bold] [@click=app.quit]x[/] list[str] \x1b[2J\u202e日本語 as is\\"


def configure(curator, text):
    curator.home.settings_file.write_text(text)


async def test_text_stays_text_on_every_screen(launch, curator, repo):
    curator.store.apply([Add(NASTY.replace("keep", "leave"), "convention")], "cli")
    write_session(repo, NASTY, title=NASTY)
    steps = [[], ["enter"], ["enter"], ["escape", "e"], ["escape", "b", "s", "space", "c"]]
    async with launch(size=(200, 60)) as user:
        for step in [*steps, ["enter", "3"], ["enter"], ["escape", "4"], ["5"]]:
            await user.press(*step)
            assert "[/bold] [@click=app.quit]x[/] list[str] 日本語" in user.sees
            assert "\x1b" not in user.sees


@pytest.mark.parametrize("tab", "123456")
async def test_every_key_acts_or_says_why_on_an_empty_screen(launch, tab):
    async with launch(size=(80, 24)) as user:
        await user.press(tab)
        screen = user.app.screen
        for key in screen.KEYS:
            if key.action not in ("quit", "palette", "filter"):
                await user.app.screen.perform(key.action)
                if user.app.screen is not user.app.main:
                    await user.wait()
                    await user.press("escape")
                await user.app.go(screen.NAME)
        await user.press("question_mark")
        assert keys.SECTIONS[screen.NAME.title()][0].help[:40] in user.sees


async def test_remapped_keys_act_and_are_the_ones_shown(launch, curator, repo):
    configure(curator, '[keys]\napprove = "Y"\n')
    async with launch(write_session(repo, PNPM)) as user:
        assert "Y approve" in user.sees
        await user.press("space")
        assert "0 of 1 decided" in user.sees
        await user.press("Y")
        assert "1 of 1 decided" in user.sees


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ('aprove = "Y"', "no action named aprove"),
        ('approve = "spacebar"', "is not a key"),
        ('approve = "Y"\ndrop = "Y"', "gives Y to both"),
        ('submit = "s"', "needed for typing"),
    ],
)
def test_a_bad_key_setting_is_named_with_its_file(curator, repo, line, complaint):
    configure(curator, f"[keys]\n{line}\n")
    with pytest.raises(MemcuratorError, match=f"config.toml.*{complaint}"):
        CuratorApp(Curator(repo))


async def test_a_theme_is_remembered_and_a_broken_one_skipped(launch, curator):
    curator.home.themes.mkdir()
    (curator.home.themes / "broken.toml").write_text('background = "plaid"')
    async with launch(size=(200, 60)) as user:
        assert "broken.toml" in user.status
        assert list(user.app.themes) == ["dark", "high-contrast", "light", "terminal"]
        await user.press("T", "3")
    assert load_settings(curator.home).theme == "light"


async def test_without_colour_differences_are_spelled_out(launch, curator, repo, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    curator.store.apply([Add(PNPM.replace("pnpm", "yarn"), "convention")], "cli")
    async with launch(write_session(repo, PNPM)) as user:
        assert "{-yarn-}" in user.sees
        assert "{+pnpm+}" in user.sees


async def test_the_mouse_and_the_palette_do_what_keys_do(launch, repo):
    write_session(repo, PNPM)
    async with launch() as user:
        await user.pilot.double_click(offset=(20, 2))
        await user.wait()
        await user.pilot.click(offset=(3, 31))
        await user.wait()
        assert "1 of 1 decided" in user.sees
        await user.rush("colon", *"undo the")
        await user.wait()
        await user.press("enter")
        assert "0 of 1 decided" in user.sees


async def test_resizing_switches_the_layout(launch, repo):
    async with launch(write_session(repo, PNPM)) as user:
        await user.pilot.resize_terminal(80, 24)
        await user.wait()
        rows, details = user.app.screen.rows.region, user.app.screen.details.region
        assert (rows.width, rows.bottom) == (80, details.y)


async def test_an_unforeseen_error_is_a_message_and_logs_no_local_variable(
    launch, curator, repo, monkeypatch
):
    def crash(proposal, **fields):
        private = "words of the " + "transcript"
        raise ZeroDivisionError(len(private))

    monkeypatch.setattr("memcurator.review.amending.refiled", crash)
    path = write_session(repo, PNPM)
    async with launch(path, crashes=True) as user:
        await user.press("space", "k", "p")
        assert "your work is kept" in user.status
    log = (curator.home.logs / "memcurator.log").read_text()
    assert "ZeroDivisionError" in log
    assert "words of the transcript" not in log
    async with launch(path, crashes=True) as user:
        assert "1 of 1 decided" in user.sees


async def test_a_choice_by_number_keeps_its_place_among_keys_typed_ahead(launch, repo):
    async with launch(write_session(repo, PNPM)) as user:
        await user.type("t3 ")
        assert [it.category for it in user.app.curator.staged.memory.live] == ["correction"]


async def test_a_second_click_on_a_closing_dialog_does_nothing(launch):
    async with launch() as user:
        await user.press("T")
        for _ in range(2):
            user.app.call_later(user.app.screen.perform, "open")
        await user.wait()
        assert user.app.screen is user.app.main


async def test_fast_typing_keeps_a_backspace_in_its_place(launch, repo):
    async with launch(write_session(repo, PNPM)) as user:
        await user.type("e Nox\b\bow.\n")
        assert user.app.curator.staged.memory.live[0].text == f"{PNPM} Now."


async def test_remapped_letters_are_still_letters_in_a_filter(launch, curator, repo):
    configure(curator, '[keys]\nopen = "i"\nsummary = "L"\n')
    write_session(repo, PNPM, title="Fix the price list")
    async with launch() as user:
        await user.type("/price\n")
        assert (user.app.screen.filter, user.app.screen.NAME) == ("price", "inbox")


@pytest.mark.parametrize("tab", "1345")
async def test_a_store_damaged_meanwhile_is_reported(launch, curator, tab):
    curator.store.apply([Add(PNPM, "convention")], "cli")
    async with launch() as user:
        (curator.store.folder / "store.json").write_text("{")
        await user.press(tab)
        assert "BLOCKED" in user.status
        await user.press("j", "c", "u", "d")


async def test_a_slow_opening_takes_no_keys_but_the_one_that_cancels(launch, repo, monkeypatch):
    gate = threading.Event()
    monkeypatch.setattr("memcurator.inbox.piles.rank", lambda *_: gate.wait(20) and [])
    write_session(repo, PNPM)
    async with launch() as user:
        await user.rush("b", "d", "3", "escape")
        gate.set()
        await user.wait()
        assert (user.status, user.app.screen.rows.current.state) == ("Cancelled.", "new")


async def test_a_review_resumes_on_what_is_open_and_keeps_its_undo(launch, repo):
    path = write_session(repo, PNPM, CENTS)
    async with launch(path) as user:
        await user.press("space", "1", "enter", "u")
        assert "Undone" in user.status
        await user.press("space")
    async with launch(path) as user:
        assert user.app.screen.current.undecided
        await user.press("u")
        assert "0 of 2 decided" in user.sees
