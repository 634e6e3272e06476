"""Rule files laid out in ways that agents treat differently. `audit` must agree with each agent."""

import json
from collections.abc import Iterator
from pathlib import Path

from scripts.real_agents.trial import MEMCURATOR, Trial

MENTIONS = {
    "bare": "@§",
    "bold": "**@§**",
    "part": "@§#part",
    "colon": "@§: read it",
    "comma": "@§, then go on",
    "stop": "See @§.",
    "question": "Read @§?",
    "shout": "Read @§!",
    "bracket": "(see @§)",
    "code": "`@§`",
}


def _mentioning(name: str) -> dict[str, str]:
    text = "\n\n".join(form.replace("§", f"{how}.md") for how, form in MENTIONS.items())
    return {name: text} | {f"{how}.md": "" for how in MENTIONS}


def _instruction_files(option: str, *names: str) -> dict[str, str]:
    plugins = {"cc-plugin-agents-md@builtin": {"options": {"instructionFiles": option}}}
    settings = json.dumps({"pluginConfigs": plugins})
    return {"~/.claude/settings.json": settings} | dict.fromkeys(names, "")


_CLAUDE_FILES = ("~/.claude/CLAUDE.md", "CLAUDE.md", "AGENTS.md", ".claude/rules/a.md")
LAYOUTS = {
    "claude-code": {
        "mentions": _mentioning("CLAUDE.md"),
        "both": _instruction_files("claude-md-and-agents-md", *_CLAUDE_FILES),
        "claude-md": _instruction_files("claude-md", "AGENTS.md"),
        "managed-only": _instruction_files("managed-only", *_CLAUDE_FILES),
        "exclusions": {
            "~/.claude/settings.json": '{"claudeMdExcludes": ["**/a.md"]}',
            ".claude/settings.json": '{"claudeMdExcludes": ["**/b.md"]}',
            ".claude/rules/scoped.md": "---\npaths: src/**\n---\n",
            **{f".claude/rules/{name}.md": "" for name in "abc"},
        },
    },
    "codex": {"override": dict.fromkeys(("AGENTS.md", "AGENTS.override.md", "api/AGENTS.md"), "")},
    "gemini-cli": {"mentions": _mentioning("GEMINI.md")},
    "opencode": {
        "instructions": {
            "opencode.jsonc": '{"instructions": ["docs/**/*.md", "STYLE.md",]}',
            **dict.fromkeys(("AGENTS.md", "CLAUDE.md", "STYLE.md", "docs/api/a.md"), ""),
            "api/AGENTS.md": "",
        },
        "context": {"CONTEXT.md": ""},
    },
}


def checks(agent: str, modules: Path, scratch: Path) -> Iterator[tuple[str, str, int, int]]:
    """For each file, whether `audit` says that it is loaded at the start, and whether it is."""
    for layout, files in LAYOUTS[agent].items():
        trial = Trial(agent, modules, scratch / layout)
        paths = {name: trial.project / name.replace("~", "../home") for name in files}
        for name, path in paths.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(files[name] + (f"\n\n{_mark(name)}\n" if name.endswith(".md") else ""))
        trial.run("git", "init", "-q")
        (audited,) = json.loads(trial.run(MEMCURATOR, "audit", "--agent", agent, "--json"))[
            "agents"
        ]
        at_start = (file["path"] for file in audited["files"] if file["state"] == "loaded")
        loaded = {(trial.project / it.replace("~", "../home")).resolve() for it in at_start}
        request = trial.ask("Hello.")
        for name in (name for name in files if name.endswith(".md")):
            expected, found = paths[name].resolve() in loaded, _mark(name) in request
            yield f"audit agrees on {layout}", name, int(expected), int(found)


def _mark(name: str) -> str:
    return f"Mark {name.encode().hex()} here."
