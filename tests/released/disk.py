"""A user's home folder as the first release left it, kept in disk.toml with placeholders."""

import json
import os
import re
import subprocess
import sysconfig
import tomllib
from hashlib import blake2b
from pathlib import Path
from zlib import crc32

RECORDING = Path(__file__).with_name("disk.toml")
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


def unpack(home):
    """Writes the recorded files into an empty home folder, and returns the project's folder."""

    def filled(text):
        text = text.replace("<HOME>", str(home)).replace("<PROGRAM>", str(PROGRAM))
        return re.sub(r"<(blake2b|crc32) (.+?)>", lambda found: HASHES[found[1]](found[2]), text)

    for name, text in tomllib.loads(RECORDING.read_text("utf-8")).items():
        write(home / filled(name), filled(text))
    project = home / "shop"
    start_repository(project)
    commit(project, ".")
    return project


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())


def start_repository(project):
    _git(project, "init", "-q", "-b", "main")
    os.utime(project / ".git/description", ns=(BIRTH, BIRTH))
    commit(project, "CLAUDE.md")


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
    """The shell lines that an agent runs as a session starts, and as it ends."""
    lines = re.findall(r'"command": "(.+ hook .+)"', (home / AGENTS[agent][0]).read_text())
    return sorted(lines, key=lambda line: "session-end" in line)


def installed_server(home, agent):
    path = home / AGENTS[agent][1]
    if path.suffix == ".toml":
        server = tomllib.loads(path.read_text())["mcp_servers"]["memcurator"]
    else:
        server = json.loads(path.read_text())["mcpServers"]["memcurator"]
    return server["command"], *server["args"]
