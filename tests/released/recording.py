"""Makes a release's disk.toml and surface.toml, with the record.py that lies beside them.

Never record them with later code: when a test here fails, mend the code or add a migration.
To record more, copy this folder into a checkout of that release, and there run, for example,
`python -m tests.released.second.record`.
"""

import json
import os
import re
import tempfile
import zlib
from base64 import b64encode
from itertools import cycle
from pathlib import Path

import msgspec
import tomlkit

from memcurator.config import Settings
from tests.released import disk, surface


def record(release, commit, use_the_release):
    header = f"# Recorded from the {release} release, {commit}, by record.py. Do not edit.\n\n"
    with tempfile.TemporaryDirectory() as scratch:
        home = _move_into(Path(scratch).resolve() / "recorded")
        tools, prompts = use_the_release(home)
        mcp = {"tools": surface.mcp_tools(tools), "prompts": [each.name for each in prompts]}
        (disk.HERE / release / "disk.toml").write_text(header + packed(home))
        os.chdir(disk.unpack(_move_into(home.with_name("unpacked")), release))
        described_surface = tomlkit.dumps(described(release, mcp))
        (disk.HERE / release / "surface.toml").write_text(header + described_surface)


def write_session(home, id, rules, folder="shop"):
    turns = ["Please look at the checkout page.", "I have had a look."]
    for rule in rules:
        turns += [rule, "Noted."]
    roles = cycle(["user", "assistant"])
    records = [
        {
            "type": role,
            "uuid": f"{id}-{number}",
            "parentUuid": f"{id}-{number - 1}" if number else None,
            "sessionId": id,
            "timestamp": f"2026-03-0{id[-1]}T09:{number:02}:00Z",
            "cwd": str(home / folder),
            "message": {"role": role, "content": text},
        }
        for number, (role, text) in enumerate(zip(roles, turns, strict=False))
    ]
    path = home / f".claude/projects/{folder}/{id}.jsonl"
    disk.write(path, "".join(json.dumps(each) + "\n" for each in records))
    return path


def packed(home):
    paths = sorted(path for path in home.rglob("*") if ".git" not in path.parts)
    placeholders = {
        digest(str(path)): f"<{name} {path}>"
        for path in paths
        for name, digest in disk.HASHES.items()
    }
    fingerprint = disk.HASHES["blake2b"]
    for path in paths:  # the review of an import is named by a hash of its path's hash
        for prefix in ("import:", "import:team-"):
            name = fingerprint(prefix + fingerprint(str(path)))
            placeholders[name] = f"<blake2b {prefix}<blake2b {path}>>"
    placeholders |= {str(disk.PROGRAM): "<PROGRAM>", str(home): "<HOME>"}

    def blanked(text):
        for value, placeholder in placeholders.items():
            text = text.replace(value, placeholder)
        return text

    def content(path):
        try:
            return f"'''\n{blanked(path.read_bytes().decode())}'''"
        except UnicodeDecodeError:
            return f'{{ packed = "{b64encode(zlib.compress(path.read_bytes())).decode()}" }}'

    return "\n".join(
        f'"{blanked(str(path.relative_to(home)))}" = {content(path)}\n'
        for path in paths
        if path.is_file()
    )


def described(release, mcp):
    keys = next((disk.HERE.parents[1] / "docs").rglob("keys.md")).read_text()
    actions = sorted(set(re.findall(r"`(\w+)` \|$", keys, re.MULTILINE)))
    commands = surface.commands()
    del commands["memcurator hook"]  # click does not parse its arguments, so the tests run it
    return {
        "actions": tomlkit.item(actions).multiline(True),
        "settings": json.loads(msgspec.json.encode(Settings())),
        "commands": commands,
        "json": surface.json_fields(release),
        "mcp": mcp,
        "python": surface.python_api(),
    }


def _move_into(home):
    path = os.environ["PATH"]
    os.environ.clear()
    os.environ.update(HOME=str(home), MEMCURATOR_HOME=str(home / "memcurator"), PATH=path)
    return home
