"""Triggers through each agent's hooks, and what `why` and `backtest` then say."""

import json

import pytest

from memcurator.model.triggers import Trigger
from memcurator.told import SessionLog

RULE = "Test before you commit."
COMMIT = Trigger(runs="git commit*", after_editing="src/**", unless_ran="make test*", stop=True)
NPM = Trigger(runs="npm i*", stop=True)
BEFORE = {
    "claude-code": "PreToolUse",
    "codex": "PreToolUse",
    "gemini-cli": "BeforeTool",
    "cursor": "preToolUse",
}


@pytest.fixture
def hook(cli, repo):
    """The reply to a shell command, or with `path` to an edit."""

    def run(command="", agent="claude-code", event="", path="", **fields):
        given = {"file_path": path, "content": "x"} if path else {"command": command}
        usual = {"session_id": "s1", "cwd": str(repo), "tool_input": given}
        usual |= {"workspace_roots": [str(repo)]} if agent == "cursor" else {}
        fields = usual | {"hook_event_name": event or BEFORE[agent]} | fields
        name = "prompt" if "prompt" in fields else "tool"
        return cli("hook", name, "--agent", agent, stdin=json.dumps(fields)).stdout

    return run


@pytest.mark.parametrize("agent", BEFORE)
def test_all_of_a_calls_stops_come_at_once_and_the_user_sees_them(add, hook, agent):
    add("Use pnpm.", "Pin each version.", when=(NPM,))
    reply = json.loads(hook("npm i x", agent))
    specific = reply.get("hookSpecificOutput", {})
    assert "deny" in (specific.get("permissionDecision"), *reply.values())
    reason = (
        specific.get("permissionDecisionReason") or reply.get("reason") or reply["agent_message"]
    )
    assert all(words in reason for words in ("Use pnpm.", "Pin each", "own rule", "go through"))
    assert "Use pnpm." in (reply.get("systemMessage") or reply["user_message"])
    assert hook("npm i x", agent) == ""


def test_subagents_share_the_work_and_have_their_own_stops(add, hook, told):
    add(RULE, when=(COMMIT,))
    hook(path="src/a.py", agent_id="helper")
    assert "deny" in hook("git commit", agent_id="helper")
    assert "deny" in hook("git commit")
    told("session-start", source="compact", agent_id="helper")
    assert hook("git commit") == ""
    told("session-start", source="compact")
    hook("CI=1 timeout 60 make test -j2", agent_id="helper")
    assert hook("git commit") == ""
    hook(path="src/a.py")
    assert "deny" in hook("git commit")
    told("session-start", source="clear")
    assert hook("git commit") == ""


def test_a_stopped_call_has_not_run(add, hook):
    add(RULE, when=(COMMIT,))
    add("Never edit src.", when=(Trigger(edits="src/**", stop=True),))
    assert "deny" in hook(path="src/a.py")
    assert hook("git commit") == ""


@pytest.mark.parametrize("setting", ["stops = false", "stops = {"])
def test_the_setting_or_a_fault_in_it_makes_a_stop_a_reminder(add, hook, home, setting):
    add("Use pnpm.", when=(NPM,))
    home.settings_file.write_text(setting)
    reply = hook("npm i")
    assert ("Use pnpm." in reply, "deny" in reply, hook("npm i")) == (True, False, "")


def test_a_stop_that_cannot_be_noted_is_not_made(add, hook, home):
    add("Use pnpm.", when=(NPM,))
    (home.data / "agents").write_text("a file where the notes should go")
    assert hook("npm i") == ""


def test_a_trigger_repeats_the_start_and_replaces_the_words(add, hook, told):
    add("The ledger export in `ledger.py` needs UTC.", when=(Trigger(asked="time zone"),))
    assert hook(prompt="the ledger export") + hook(path="ledger.py") == ""
    assert hook(prompt="<system_instruction>Time zone: UTC</system_instruction> Hello.") == ""
    assert "needs UTC" in told("session-start")
    assert "needs UTC" in hook(prompt="Which Time Zone?", event="UserPromptSubmit")
    assert hook(prompt="the time zone") == ""


@pytest.mark.parametrize(
    ("agent", "event", "field", "passed", "failed"),
    [
        ("claude-code", "PostToolUseFailure", "error", "other", "refused"),
        ("codex", "PostToolUse", "tool_response", "other", "refused"),
        (
            *("gemini-cli", "AfterTool", "tool_response"),
            *({"llmContent": "refused"}, {"llmContent": "refused\nExit Code: 2"}),
        ),
        (
            *("cursor", "postToolUse", "tool_output"),
            *('{"exitCode": 0, "stdout": "refused"}', '{"exitCode": 1, "stderr": "refused"}'),
        ),
    ],
)
def test_a_failure_brings_its_entry(add, hook, agent, event, field, passed, failed):
    add("Start the database.", when=(Trigger(fails="refused"),))
    assert hook("psql", agent, event, **{field: passed}) == ""
    assert hook("", agent, event, "a.py", **{field: failed}) == ""
    assert "Start the database." in hook("psql", agent, event, **{field: failed})


def test_what_an_agent_would_discard_waits_and_does_not_count(add, hook, curator):
    add("Sort the list.", when=(Trigger(edits="a.py"), Trigger(asked="list")))
    assert hook(agent="gemini-cli", path="a.py") == ""
    assert hook("", "gemini-cli", "AfterTool", "a.py", tool_response={"error": {"a": 1}}) == ""
    assert hook(agent="cursor", event="beforeSubmitPrompt", prompt="the list") == ""
    assert curator.deliveries() == {}
    assert "Sort the list." in hook("ls", "gemini-cli", "AfterTool")
    assert "Sort the list." in json.loads(hook("ls", "cursor", "postToolUse"))["additional_context"]
    assert hook("ls", "cursor", "postToolUse") == ""


def test_gemini_with_no_hook_before_a_call_is_reminded_after_it(add, hook):
    add("Use pnpm.", when=(NPM,))
    reply = hook("npm i", "gemini-cli", "AfterTool")
    assert ("Use pnpm." in reply, "deny" in reply) == (True, False)


def test_a_gemini_subagent_gets_its_own_context_and_uses_up_nothing(add, hook):
    add("Use pnpm.", when=(NPM,))
    hook(agent="gemini-cli", tool_name="invoke_agent")
    assert "deny" in hook("npm i", "gemini-cli")
    assert "## modules" in hook("ls", "gemini-cli", "AfterTool")
    assert hook("ls", "gemini-cli", "AfterTool") == ""
    hook("", "gemini-cli", "AfterTool", tool_name="invoke_agent")
    assert "deny" in hook("npm i", "gemini-cli")


def test_a_subagent_that_skips_the_rule_files_is_given_what_they_say(add, told, repo):
    add(RULE)
    (repo / "CLAUDE.md").write_text(f"- {RULE}\n")
    start = {"hook_event_name": "SubagentStart"}
    assert told("session-start", **start, agent_id="a", agent_type="general-purpose") == ""
    assert RULE in told("session-start", **start, agent_id="b", agent_type="Explore")


def test_memory_follows_a_cd_a_worktree_and_a_second_root(add, hook, repo, git, monkeypatch):
    add("Leave it.", when=(Trigger(edits="/lib/a.py", on_branch=("main", "fix"), stop=True),))
    git(repo, "init", "-q", "lib")
    git(repo, "commit", "-qm", "Start", "--allow-empty")
    for branch in ("fix", "other"):
        git(repo, "worktree", "add", "-q", f"../{branch}")
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(repo))
    assert "deny" in hook(path="a.py", cwd=str(repo / "lib"))
    assert "deny" in hook("cd lib && echo > a.py", session_id="s2")
    assert hook(path="lib/a.py", cwd=str(repo.parent / "other"), session_id="s3") == ""
    assert "deny" in hook(path="lib/a.py", cwd=str(repo.parent / "fix"), session_id="s3")
    roots = [str(repo.parent / "other"), str(repo)]
    assert "deny" in hook(agent="cursor", path=str(repo / "lib/a.py"), workspace_roots=roots)


def test_a_call_is_held_against_the_checkout_that_it_acts_in(add, hook, repo, git):
    add("Open a pull request.", when=(Trigger(runs="git push*", on_branch="main", stop=True),))
    add("Leave it.", when=(Trigger(edits="/gen/**", stop=True),))
    git(repo, "commit", "-qm", "Start", "--allow-empty")
    git(repo, "worktree", "add", "-q", "trees/fix")
    assert hook("cd trees/fix && git push") == ""
    assert hook("git -C . switch -c new && git push") == ""
    assert hook("git switch -c new; (cd trees/fix; ls); git push") == ""
    assert "pull request" in hook("(cd trees/fix); git push")
    assert "Leave it" in hook(path=str(repo / "trees/fix/gen/a.py"))
    top = 'cd "$(git rev-parse --show-toplevel)/gen" && ls > a'
    assert "Leave it" in hook(top, session_id="s2", cwd=str(repo / "trees"))


@pytest.mark.parametrize("pattern", ["curl * | sh", "cd web && npm i", "CI=1 make"])
def test_a_pattern_that_no_one_command_can_match_is_pointed_out(cli, pattern):
    added = cli("add", RULE, "--category", "convention", "--when", f'runs "{pattern}"')
    assert "will not fire" in added.output


def test_why_names_what_fired_and_keeps_no_secret(add, hook, told, cli, home, curator):
    entry_id = add("Use pnpm.", when=(NPM, Trigger(edits="*.txt")))
    told("session-start")
    hook("npm install --otp hunter2")
    hook(path="ann@gmail.com.txt")
    rows = json.loads(cli("why", "--json").stdout)
    assert [(row["route"], row["stop"]) for row in rows] == [
        *(("start", False), ("stop", True), ("trigger", False))
    ]
    assert rows[1]["because"] == "runs `npm i*`: npm install ..."
    assert "as a stop: runs" in cli("why", "s1").stdout
    assert "as a stop: runs" in cli("get", entry_id).stdout

    def kept():
        return " ".join(line.text for line in SessionLog(home, "claude-code", "s1", "").lines)

    assert ("hunter2" in kept(), "ann@" in kept()) == (False, False)
    curator.forget(entry_id)
    assert "npm" not in kept()


def test_forget_reaches_the_pattern_that_stood_for_a_command(add, hook, cli, curator, home):
    entry_id = add("Unlock first.", when=(Trigger(runs="deploy*", unless_ran="unlock sesame*"),))
    hook("unlock sesame")
    [log] = home.data.rglob("*.told")
    cli("edit", entry_id, "--when", 'runs "ship*"')
    assert "sesame" in log.read_text()
    curator.forget(entry_id)
    assert "sesame" not in log.read_text()


def test_why_knows_a_session_from_before_its_folder_was_registered(cli, hook, tmp_path):
    when = ("--when", 'stop runs "npm i*"')
    cli("add", "Use pnpm.", "--category", "preference", "--global", *when)
    assert hook("npm i", "codex", cwd=str(tmp_path), review_only=True) == ""
    assert "deny" in hook("npm i", "codex", cwd=str(tmp_path))
    assert "No hook has run" in cli("why").stderr
    assert "as a stop" in cli("why", "--project", tmp_path).stdout
    assert "(stops)" not in cli("edit", cli("list").stdout[:10], "--when", "").stdout


def write_calls(user_home, repo, name, *calls):
    rows = [{"type": "user", "message": {"role": "user", "content": "Go on."}}]
    for at, (tool, given) in enumerate(calls):
        use = {"type": "tool_use", "id": f"t{at}", "name": tool, "input": given}
        rows.append({"type": "assistant", "message": {"role": "assistant", "content": [use]}})
    common = {"sessionId": name, "cwd": str(repo), "timestamp": "2026-03-01T10:00:00Z"}
    path = user_home / f".claude/projects/p/{name}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    chain = ({"uuid": f"{name}{n}", "parentUuid": n and f"{name}{n - 1}"} for n in range(len(rows)))
    linked = (
        row | common | ids | {"parentUuid": ids["parentUuid"] or None}
        for row, ids in zip(rows, chain, strict=True)
    )
    path.write_text("".join(json.dumps(row) + "\n" for row in linked))


def test_a_backtest_follows_sessions_as_they_grow(add, cli, curator, user_home, repo, home):
    entry_id, key = add(RULE, when=(COMMIT,)), "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    edit = ("Write", {"file_path": str(repo / "src/a.py"), "content": key})
    test, commit = (("Bash", {"command": it}) for it in ("make test", f"git commit -m {key}"))
    write_calls(user_home, repo, "careful", edit, test, commit)
    for name in ("one", "two"):
        write_calls(user_home, repo, name, edit, commit, commit)
    found = json.loads(cli("backtest", entry_id, "--json").stdout)
    assert (found["sessions"], found["fires_in_most"]) == (3, False)
    assert sorted((it["session_id"], it["turn"], it["stop"]) for it in found["fired"]) == [
        *(("one", 2, True), ("two", 2, True))
    ]
    write_calls(user_home, repo, "careful", edit, test, commit, edit, commit)
    assert "3 of 3 sessions, which is most" in cli("backtest", entry_id).stdout
    assert curator.backtest().run([COMMIT], only={"claude-code:one"}).sessions == 1
    assert "1 of 3" in cli("backtest", "--when", '[{"runs": "make test"}]').stdout
    assert "`stop`" in cli("backtest", "--when", '{"asked": "x", "stop": true}').stderr
    indexed = [path.read_text() for path in home.cache.glob("backtest/*/*")]
    assert (len(indexed), key in "".join(indexed)) == (3, False)


def test_a_backtest_counts_a_session_and_its_forks_once(cli, curator, user_home, repo):
    write_calls(user_home, repo, "one", ("Bash", {"command": "git push"}))
    [path] = user_home.glob(".claude/projects/*/one.jsonl")
    path.with_stem("fork").write_text(path.read_text().replace('Id": "one"', 'Id": "fork"'))
    assert "1 of 1 session" in cli("backtest", "--when", 'runs "git push"').stdout
    assert len(list(curator.inbox().own_rows())) == 2


def test_forget_reaches_the_backtests_index(add, cli, curator, user_home, repo, home):
    entry_id = add("The door code is on the wall.", when=(Trigger(runs="echo *"),))
    write_calls(user_home, repo, "one", ("Bash", {"command": "echo The door code is on the wall"}))
    assert "door code" in cli("backtest", entry_id).stdout
    curator.forget(entry_id)
    assert not any("door code" in path.read_text() for path in home.cache.glob("backtest/*/*"))
    assert "door code" not in cli("backtest", "--when", 'runs "echo *"').stdout
