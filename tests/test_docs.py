import re
import shlex

import click
import pytest

import memcurator
from memcurator.cli import main
from memcurator.config import Settings
from memcurator.model.health import TITLES
from memcurator.review.piles import of_origin
from scripts.screenshots import STILLS
from scripts.tables import DOCS, REFERENCE, pages

ROOT = DOCS.parent
PAGES = {page: page.read_text("utf-8") for page in [*DOCS.rglob("*.md"), *ROOT.glob("*.md")]}


def example(page):
    (code,) = re.findall(r"```python\n(.*?)```", PAGES[page], re.DOTALL)
    return code


def anchors(page):
    headings = re.findall(r"^#+ (.*)", PAGES[page], re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


def test_generated_pages_are_current():
    for path, text in pages().items():
        assert PAGES[path] == text, "run `python -m scripts.tables`"


def test_every_setting_is_documented():
    names = re.findall(r"^\| `([a-z_]+)` \|", PAGES[REFERENCE / "settings.md"], re.MULTILINE)
    assert names == list(Settings.__struct_fields__)


def test_every_public_name_and_kind_of_finding_is_documented():
    for page, names in (("python.md", memcurator.__all__), ("findings.md", TITLES)):
        assert [name for name in names if f"`{name}" not in PAGES[REFERENCE / page]] == []


def test_links_lead_somewhere():
    for page, text in PAGES.items():
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = (page.parent / path).resolve() if path else page
            assert target.exists(), f"{page.name} links to {path}"
            assert not anchor or anchor in anchors(target), f"{page.name} links to #{anchor}"


def test_the_pages_that_code_cites_exist():
    for module in [*ROOT.glob("memcurator/**/*.py"), *ROOT.glob("scripts/*.py")]:
        for cited in re.findall(r"docs/[\w/-]+\.md", module.read_text("utf-8")):
            assert ROOT / cited in PAGES, f"{module.name} cites {cited}"


def test_the_pictures_shown_are_those_that_are_made():
    assert set(re.findall(r"screenshots/([\w-]+)\.png", "".join(PAGES.values()))) == set(STILLS)


def test_the_commands_shown_take_their_flags():
    shown = re.findall(r"(?:^|^\$ |`)memcurator ([a-z]+ -[^`\n]*)", "".join(PAGES.values()), re.M)
    assert shown
    for name, *words in map(shlex.split, shown):
        command = main.get_command(click.Context(main), name)
        flags = {flag for option in command.params for flag in option.opts}
        assert {word for word in words if word.startswith("--")} <= flags, name


def test_the_python_example_stores_its_rule_once(repo, capsys):
    for _ in range(2):
        exec(example(REFERENCE / "python.md"), {})
    (entry,) = memcurator.Curator(repo).entries()
    assert entry.when
    assert capsys.readouterr().out == f"duplicate: {entry.text}\n"


@pytest.mark.parametrize(("decision", "left"), [("approve", 1), ("reject", 2)])
def test_the_new_kind_of_proposal_can_be_decided(repo, decision, left):
    module, curator = {}, memcurator.Curator(repo)
    exec(example(DOCS / "architecture.md"), module)
    texts = ("Skip the linter for now.", "Sign every tag.")
    curator.apply({"op": "add", "text": text, "category": "convention"} for text in texts)

    def waiting():
        return curator.queue.standing(module["proposals"](curator.store.read()))

    (proposal,) = waiting()
    getattr(curator.review(of_origin(proposal.origin, [proposal])), decision)(proposal)
    curator.write(list(curator.queue.touched.values()), curator.preview())
    assert len(curator.entries()) == left
    assert waiting() == []
