"""The real agents: the versions tried, and how to point each at the scripted model."""

import json
from collections.abc import Callable
from typing import NamedTuple

KEY = "dummy"


class Agent(NamedTuple):
    package: str
    version: str
    program: str  # a pattern, within node_modules
    export: str  # a target that it loads; empty if `setup` does not know the agent
    arguments: Callable[[str, bool], list[str]]  # for a prompt, in a new or the last session
    variables: Callable[[str], dict[str, str]]  # given the model's address
    files: Callable[[str], dict[str, str]]  # in its home


def _codex_settings(url: str) -> str:
    return f"""\
model_provider = "scripted"
check_for_update_on_startup = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
"""


_GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "model": {"name": "gemini-2.5-pro"},
}


def _opencode_settings(url: str) -> str:
    provider = {"anthropic": {"options": {"baseURL": f"{url}/v1", "apiKey": KEY}}}
    return json.dumps({"model": "anthropic/claude-sonnet-4-5", "provider": provider})


AGENTS = {
    "claude-code": Agent(
        "@anthropic-ai/claude-code",
        "2.1.358",
        "@anthropic-ai/claude-code-linux-*/claude",
        "claude-rules",
        lambda prompt, resume: ["-p", prompt, *(["--continue"] if resume else [])],
        lambda url: {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        },
        lambda url: {},
    ),
    "codex": Agent(
        "@openai/codex",
        "0.177.3",
        ".bin/codex",
        "agents-md",
        # Only its interactive program can trust a hook, and this scratch home has none but ours.
        lambda prompt, resume: [
            *("exec", "--dangerously-bypass-hook-trust"),
            *(["resume", "--last"] if resume else []),
            prompt,
        ],
        lambda url: {"SCRIPTED_KEY": KEY},
        lambda url: {".codex/config.toml": _codex_settings(url)},
    ),
    "gemini-cli": Agent(
        "@google/gemini-cli",
        "0.72.0",
        ".bin/gemini",
        "gemini-md",
        lambda prompt, resume: [
            *("-p", prompt, "--allowed-tools", "run_shell_command(cat)"),
            *(["--resume", "latest"] if resume else []),
        ],
        lambda url: {
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_API_KEY": KEY,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        },
        lambda url: {".gemini/settings.json": f"// A comment.\n{json.dumps(_GEMINI_SETTINGS)}"},
    ),
    "opencode": Agent(
        "opencode-ai",
        "1.19.5",
        "opencode-linux-*/bin/opencode",
        "",
        lambda prompt, resume: ["run", prompt],
        lambda url: (
            {
                f"OPENCODE_DISABLE_{name}": "1"
                for name in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
            }
            | {"npm_config_offline": "true"}
        ),
        lambda url: {".config/opencode/opencode.json": _opencode_settings(url)},
    ),
}
