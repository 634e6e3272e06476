"""What Gemini CLI, OpenCode, Cursor and Copilot load."""

import os
from collections.abc import Iterator
from pathlib import Path

from memcurator.known_agents import agent_folder
from memcurator.loose_json import json_in
from memcurator.rulefiles.loading.claude_code import MENTION
from memcurator.rulefiles.loading.gathering import HIDDEN, ON_DEMAND, Gatherer

_GEMINI_MENTION = r"(?<!\S)@(?P<name>[A-Za-z./]\S*)"  # all up to the next space is the name
_OPENCODE_SETTINGS = ("opencode.json", "opencode.jsonc")


def gemini_cli(found: Gatherer) -> None:
    home = agent_folder("gemini-cli")
    project, user = (json_in(it / "settings.json") for it in (found.folder / ".gemini", home))
    names = [*(project["context"]["fileName"] or user["context"]["fileName"]).texts, "GEMINI.md"]
    for path in found.existing(home, *names):
        found.follow(found.add(path), _GEMINI_MENTION, home)
    if slug := json_in(home / "projects.json")["projects"][str(found.folder)].text:
        found.add(home / "tmp" / slug / "memory" / "MEMORY.md")
    for folder in (*found.from_root, *found.below):
        for path in found.existing(folder, *names):
            found.follow(found.add_in(folder, path), _GEMINI_MENTION, found.root)


def opencode(found: Gatherer) -> None:
    home, names = agent_folder("opencode"), ("AGENTS.md", "CLAUDE.md", "CONTEXT.md")
    found.first_of(
        found.existing(home, "AGENTS.md") + found.existing(Path.home() / ".claude", "CLAUDE.md")
    )
    # At the start one name serves for all the folders, but each subfolder chooses for itself.
    for folders in (found.from_root, *([folder] for folder in found.below)):
        paths = [path for name in names for it in folders for path in found.existing(it, name)]
        for path in paths:
            if path.name == paths[0].name:
                found.add_in(path.parent, path)
            else:
                found.add(path, HIDDEN, f"{paths[0].name} is read instead")
    for folder in (home, *(each for it in found.from_root for each in (it, it / ".opencode"))):
        for settings in found.existing(folder, *_OPENCODE_SETTINGS):
            for path in _named_in(settings, found.from_root):
                # A repository's settings must not make us read the user's other files.
                if folder == home or found.root in Path(os.path.realpath(path)).parents:
                    found.add(path)


def _named_in(settings: Path, folders: list[Path]) -> Iterator[Path]:
    from glob import glob  # no hook needs it

    for pattern in map(os.path.expanduser, json_in(settings)["instructions"].texts):
        for folder in folders:
            yield from sorted(folder / it for it in glob(pattern, root_dir=folder, recursive=True))


def cursor(found: Gatherer) -> None:
    found.add(found.root / ".cursorrules")
    for folder in (*found.from_root, *found.below):
        for path in found.under(folder / ".cursor" / "rules", ".mdc", ".md"):
            if path.suffix == ".md":
                found.add(path, HIDDEN, "a rule's name must end in .mdc")
            elif file := found.add_in(folder, path):
                fields = file.take_front_matter()
                if fields.get("alwaysApply") != ["true"]:
                    when = "its description fits" if fields.get("description") else "you mention it"
                    file.state, file.note, file.scope = ON_DEMAND, f"when {when}", None
                    file.limit_to(folder, fields.get("globs", ()))
        for path in found.existing(folder, "AGENTS.md", "CLAUDE.md"):
            found.add_in(folder, path)


def copilot(found: Gatherer) -> None:
    home = agent_folder("copilot")
    found.add(home / "copilot-instructions.md")
    names = (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md")
    for folder in (*found.from_root, *found.below):
        for path in found.existing(folder, *names):
            found.follow(found.add_in(folder, path), MENTION, found.root)
        found.add_in(folder, folder / "GEMINI.md")
    for folder in dict.fromkeys((home, found.root / ".github", found.folder / ".github")):
        for path in found.under(folder / "instructions", ".instructions.md"):
            if file := found.add(path):
                globs = file.take_front_matter().get("applyTo", ())
                file.limit_to(found.root, globs, "when it works on")
                if not globs and folder != home:
                    file.state, file.note = ON_DEMAND, "when you attach it"
