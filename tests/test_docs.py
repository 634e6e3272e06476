import re

import pytest

import memcurator
from memcurator.config import Settings
from scripts.tables import DOCS, pages
from tests.sessions import PNPM, write_session


def test_generated_pages_are_current():
    for path, text in pages().items():
        assert path.read_text(encoding="utf-8") == text, "run `python -m scripts.tables`"


def test_every_setting_is_documented():
    page = (DOCS / "settings.md").read_text(encoding="utf-8").partition("## Themes")[0]
    assert re.findall(r"^\| `([a-z_]+)` \|", page, re.MULTILINE) == list(Settings.__struct_fields__)


@pytest.mark.parametrize(
    "page", [*DOCS.glob("*.md"), *DOCS.parent.glob("*.md")], ids=lambda p: p.name
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_python_example_runs(repo, capsys):
    write_session(repo, PNPM)
    (example,) = re.findall(
        r"```python\n(.*?)```", (DOCS / "python.md").read_text("utf-8"), re.DOTALL
    )
    exec(example, {})
    assert PNPM in capsys.readouterr().out
    assert [entry.text for entry in memcurator.Curator(repo).entries()] == [PNPM]


def test_every_public_name_is_documented():
    page = (DOCS / "python.md").read_text(encoding="utf-8")
    assert all(f"`{getattr(memcurator, name).__name__}" in page for name in memcurator.__all__)
