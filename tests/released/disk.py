"""A user's home folder as a release left it, kept in its disk.toml with placeholders."""

import json
import os
import re
import subprocess
import sysconfig
import tomllib
from base64 import b64decode
from hashlib import blake2b
from pathlib import Path
from zlib import crc32, decompress

HERE = Path(__file__).resolve().parent
PROGRAM = Path(sysconfig.get_path("scripts"), "memcurator")
BIRTH = 1_767_225_600 * 10**9  # projects.json knows a repository by when git made it

# What the user had written before memcurator came.
OWN_FILES = {
    "shop/CLAUDE.md": "# Conventions\n\n- Name each migration after the table that it changes.\n",
    "shop/AGENTS.md": "# Shop\n",
    "shop/NOTES.md": "# Pitfalls\n\n- Never resize images in a request, because it times out.\n",
    ".claude/settings.json": '{\n  "model": "opus"\n}\n',
    ".codex/config.toml": '# Mine.\nmodel = "small"\n',
}
RELEASES = ("first", "second")
FIRST_COMMIT = {"first": "CLAUDE.md", "second": "NOTES.md"}  # a file that the release left alone
# The files that hold each agent's hooks and its MCP server.
AGENTS = {
    "claude-code": (".claude/settings.json", ".claude.json"),
    "codex": (".codex/hooks.json", ".codex/config.toml"),
    "gemini-cli": (".gemini/settings.json", ".gemini/settings.json"),
    "cursor": (".cursor/hooks.json", ".cursor/mcp.json"),
}
EXPORTS = {
    "serena": ".serena/memories",
    "markdown": "docs/memory",
    "agents-md": "AGENTS.md",
    "claude-rules": ".claude/rules/memcurator.md",
    "gemini-md": "GEMINI.md",
    "cursor": ".cursor/rules/memcurator.mdc",
    "copilot": ".github/copilot-instructions.md",
}

# The release names some files by a hash of a path. These are its hashes, and must not follow ours.
HASHES = {
    "blake2b": lambda path: blake2b(path.encode(), digest_size=8).hexdigest(),
    "crc32": lambda path: f"{crc32(path.encode()):08x}",
}


def unpack(home, release):
    """Writes the recorded files into an empty home folder, and returns the project's folder."""

    def filled(text):
        text = text.replace("<HOME>", str(home)).replace("<PROGRAM>", str(PROGRAM))
        while found := re.search(r"<(blake2b|crc32) ([^<>]+)>", text):  # the innermost first
            text = text.replace(found[0], HASHES[found[1]](found[2]))
        return text

    for name, text in tomllib.loads((HERE / release / "disk.toml").read_text("utf-8")).items():
        content = filled(text) if isinstance(text, str) else decompress(b64decode(text["packed"]))
        write(home / filled(name), content)
    project = home / "shop"
    start_repository(project, release)
    commit(project, ".")
    return project


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def start_repository(project, release):
    _git(project, "init", "-q", "-b", "main")
    os.utime(project / ".git/description", ns=(BIRTH, BIRTH))
    commit(project, FIRST_COMMIT[release])


def commit(project, path):
    """Its id is the same every time, since the sync state names it."""
    _git(project, "add", path)
    _git(project, "commit", "-q", "-m", f"Add {path}")


def _git(project, *arguments):
    identity = {"NAME": "Test", "EMAIL": "test@example.com", "DATE": "2026-01-01T00:00:00Z"}
    variables = {
        f"GIT_{role}_{name}": value
        for role in ("AUTHOR", "COMMITTER")
        for name, value in identity.items()
    }
    subprocess.run(["git", *arguments], cwd=project, env=os.environ | variables, check=True)


def installed_hooks(home, agent):
    """The shell lines that an agent runs in the course of a session."""
    lines = re.findall(r'"command": "(.+ hook .+)"', (home / AGENTS[agent][0]).read_text())
    return sorted(lines, key=lambda line: "session-end" in line)


def installed_server(home, agent):
    path = home / AGENTS[agent][1]
    if path.suffix == ".toml":
        server = tomllib.loads(path.read_text())["mcp_servers"]["memcurator"]
    else:
        server = json.loads(path.read_text())["mcpServers"]["memcurator"]
    return server["command"], *server["args"]


def delete_exports(shop):
    """A hook leaves out what its agent loads from these."""
    for path in (shop / name for name in EXPORTS.values()):
        if path.is_file():
            path.unlink()
