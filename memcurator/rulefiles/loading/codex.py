"""What Codex loads."""

from contextlib import suppress
from pathlib import Path

from memcurator.known_agents import agent_folder
from memcurator.loose_json import Json, text_in
from memcurator.rulefiles.loading.gathering import CUT, HIDDEN, Gatherer, LoadedFile, cut, hide

PROJECT_BYTES, MEMORY_BYTES = 32_768, 10_000


def load(found: Gatherer) -> None:
    home = agent_folder("codex")
    personal = _settings(home / "config.toml")
    settings = Json(personal | _settings(found.root / ".codex" / "config.toml"))
    if settings["features"]["memories"].value is True:
        _memory(found.add(home / "memories" / "memory_summary.md"))
    names = ["AGENTS.override.md", "AGENTS.md"]
    found.first_of([path for path in found.existing(home, *names) if text_in(path)])
    names += settings["project_doc_fallback_filenames"].texts
    limit = settings["project_doc_max_bytes"].value
    room = limit = limit if isinstance(limit, int) else PROJECT_BYTES
    trust = Json(personal)["projects"][str(found.root)]["trust_level"].text
    for folder in found.from_root:
        if not (file := found.first_of(found.existing(folder, *names))):
            continue
        data = found.data(file)
        if trust == "untrusted":
            hide(file, "the project is marked untrusted")
        elif room <= 0:
            hide(file, f"the files before it fill Codex's {limit:,} bytes")
        elif len(data) > room:
            kept = data[:room].decode(errors="ignore").replace("\r\n", "\n")
            cut(file, kept, kept.count("\n") + 1, f"{limit:,} bytes")
        room -= len(data)
    for folder in found.below:
        for path in found.existing(folder, *names):
            found.add(path, HIDDEN, "read only by a session that starts in its folder")


def _memory(file: LoadedFile | None) -> None:
    data = file.text.encode(errors="replace") if file else b""
    if file and len(data) > MEMORY_BYTES:
        half = MEMORY_BYTES // 2
        head, tail = data[:half].decode(errors="ignore"), data[-half:].decode(errors="ignore")
        file.lost = range(head.count("\n") + 1, file.text.count("\n") - tail.count("\n") + 2)
        file.state, file.text = CUT, f"{head}\n{tail}"
        file.note = f"drops the middle, to leave about {MEMORY_BYTES:,} bytes"


def _settings(path: Path) -> dict[str, object]:
    text = text_in(path)
    if any(word in text for word in ("project_doc_", "untrusted", "memories")):
        import tomllib

        with suppress(tomllib.TOMLDecodeError):
            return tomllib.loads(text)
    return {}
