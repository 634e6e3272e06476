import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcurator.errors import MemcuratorError
from memcurator.model.triggers import Trigger
from memcurator.triggers.events import Call
from memcurator.triggers.matcher import Work, firing
from memcurator.triggers.shell import simple_commands
from memcurator.triggers.wording import EXAMPLE, as_line, parse_line, sentence

ROOT = "/shop"
MESSAGE = 'git commit -m "$(cat <<\'EOF\'\nSay "hi"; it\'s done)\nnpm install\nEOF\n)"'


def fires(trigger, step, work=None):
    return bool(firing([(trigger.patterns, trigger.stop)], [step], "", work or Work()))


def shell_fires(trigger, command, *past, branch=""):
    call, work = Call("Bash", {"command": command}, ROOT, ROOT), Work(past, branch)
    return bool(firing([(trigger.patterns, trigger.stop)], call.steps, call.command, work))


@pytest.mark.parametrize(
    ("line", "commands"),
    [
        ("a && b || c; d | e\nf & g", list("abcdefg")),
        ("CI=1 A='x y' make   test 2>&1 | tail", ["make test 2>&1", "tail"]),
        ("echo 'a; b' \"c && d\" e\\;f", ["echo 'a; b' \"c && d\" e\\;f"]),
        ("cat <<-'END' > a\n\tnpm i\n\tEND\nls", ["cat <<-'END' > a", "ls"]),
        (f"{MESSAGE} && git push", [MESSAGE, "git push"]),
        ("(cd web && npm i) # don't; rm x\nls", ["cd web", "npm i", "ls"]),
        ("kill $(pgrep x) -9", ["pgrep x", "kill $(pgrep x) -9"]),
        ("if true; then npm \\\r\n  i; fi", ["true", "npm i"]),
        (r"echo $'it\'s; b'; c=(d e); f", [r"echo $'it\'s; b'", "f"]),
        ("cat <<123\nnpm i\n123\necho $((1<<2))\nls", ["cat <<123", "echo $((1<<2))", "ls"]),
        ("cat <<< word\nls", ["cat <<< word", "ls"]),
        ("echo 'never closed; ls", ["echo 'never closed; ls"]),
    ],
)
def test_a_call_is_split_as_a_shell_would(line, commands):
    assert [" ".join(words) for words in simple_commands(line)] == commands


@given(st.text("ab $()\"'`\\<>&|;#\n=E", max_size=80))
def test_any_text_can_be_read_as_a_call(line):
    assert all(subject for _, subject, _ in Call("Bash", {"command": line}, ROOT, ROOT).steps)


@pytest.mark.parametrize(
    ("tool", "arguments", "edits"),
    [
        ("Edit", {"file_path": "/shop/a", "old_string": "x", "new_string": "y"}, {"a": "y"}),
        ("Edit", {"file_path": "a", "old_string": "x", "new_string": ""}, {"a": ""}),
        ("MultiEdit", {"file_path": "a", "edits": [{"new_string": "y"}] * 2}, {"a": "y\ny"}),
        ("edit", {"filePath": "a", "newString": "y"}, {"a": "y"}),
        ("Write", {"file_path": "/shop-other/a", "content": "y"}, {}),
        ("Read", {"file_path": "a"}, {}),
        ("str_replace_editor", {"command": "view", "path": "a"}, {}),
        (
            "apply_patch",
            "*** Begin Patch\n*** Update File: a\n-x\n+y\n*** Delete File: b",
            {"a": "y", "b": ""},
        ),
        ("Bash", {"command": "cd web; ls >a 2>&1 <b >/dev/null"}, {"web/a": None}),
        ("Bash", {"command": "echo x>a; echo 'y>c'>>b 2>&1"}, {"a": None, "b": None}),
        ("Bash", {"command": "[[ a > b && c > d ]] && (( e > f )) && ls > g"}, {"g": None}),
        ("Bash", {"command": "sed -i '' 's/a/b/' c d; sed s/a/b/ e"}, {"c": None, "d": None}),
        ("run_shell_command", {"command": "ls | tee -a b", "dir_path": "web"}, {"web/b": None}),
        ("Bash", {"command": "(cd web && ls > a); V=$(cd x); ls > b"}, {"web/a": None, "b": None}),
        ("Bash", {"command": "cd web; cd -; pushd x; popd; sed -Ei s/a/b/ c"}, {"c": None}),
        ("Bash", {"command": "ls | sudo tee a; env > b"}, {"a": None, "b": None}),
        ("mcp__hub__put_file", {"repo": "other", "path": "a", "content": "y"}, {}),
        ("mcp__disk__write_file", {"path": "/shop/a", "content": "y"}, {"a": "y"}),
        ("mcp__box__run", {"command": "ls > a"}, {}),
    ],
)
def test_what_a_call_writes(tool, arguments, edits):
    call = Call(tool, arguments, ROOT, ROOT)
    expected = {path: call.command if text is None else text for path, text in edits.items()}
    assert {path: text for moment, path, text in call.steps if moment == "edits"} == expected


def test_paths_match_as_git_ignores_them(repo):
    paths = ["a.ts", "src/a.ts", "src/x/b.tsx", "web/src/a.ts", "gen", "x/gen/a", "src/x/y/a.ts"]
    patterns = "*.ts src/** /src src/ src/*.ts **/x/* src/**/a.ts gen gen/ gen/** ?.ts *.t[a-s]x"
    for pattern in patterns.split():
        (repo / ".gitignore").write_text(pattern)
        asked = subprocess.run(["git", "check-ignore", *paths], capture_output=True, text=True)
        ours = [path for path in paths if fires(Trigger(edits=pattern), ("edits", path, ""))]
        assert ours == asked.stdout.split(), pattern


@pytest.mark.parametrize(
    ("trigger", "subject", "expected"),
    [
        (Trigger(edits="app/[slug]/*.{ts,tsx}"), "app/[slug]/page.tsx", True),
        (Trigger(edits=("src/**", "!*.md")), "src/a.md", False),
        (Trigger(runs="bun test"), "bun test x", False),
        (Trigger(runs="a*a"), "a", False),
        (Trigger(asked="open a PR"), "Please OPEN a\npr.", True),
        (Trigger(asked="price"), "priceless, overprice, price_list", False),
        (Trigger(asked="refund*"), "Refunds are late", True),
        (Trigger(asked="migrat*"), "see db/migrations", True),
        (Trigger(asked="部署*生产"), "请部署到生产环境", True),
        (Trigger(asked="pr*"), "improve it", False),
        (Trigger(asked="价格"), "修改价格表", True),
        (Trigger(fails="refused*5432"), "x refused\non 5432 y", True),
        (Trigger(edits="*", writes="any", unless_writes="company"), "a", False),
    ],
)
def test_patterns(trigger, subject, expected):
    assert fires(trigger, (trigger.moment, subject, "company")) is expected


def test_conditions_follow_the_session_and_the_call():
    trigger = Trigger(runs="git commit*", after_editing="src/**", unless_ran="make test*")
    edit, test = ("edits", "src/a"), ("runs", "make test")
    assert not shell_fires(trigger, "git commit")
    assert not shell_fires(trigger, "git commit", edit, test)
    assert not shell_fires(trigger, "make test && git commit", edit)
    assert shell_fires(trigger, "git commit && make test", edit)
    assert shell_fires(trigger, "git commit", edit, test, edit)
    assert shell_fires(trigger, "echo x > src/b; git commit", edit, test)
    assert not fires(Trigger(edits="*", unless_ran="make test"), (*edit, ""), Work([test, edit]))


def test_the_log_of_a_test_run_is_no_edit_after_it():
    trigger = Trigger(runs="git commit*", unless_ran="make test*")
    for first, is_due in (("make test | tee test.log", False), ("make test; ls > a", True)):
        past = Call("Bash", {"command": first}, ROOT, ROOT).steps
        assert shell_fires(trigger, "git commit", *past) == is_due


def test_a_branch_made_earlier_in_the_call_counts():
    trigger = Trigger(runs="git commit*", on_branch="main")
    for files in ("-- a", ".", "src/a.py", "fix src"):
        assert shell_fires(trigger, f"git checkout {files} && git commit", branch="main")
    for branch in ("-b fix main", "release/1.x 2> /dev/null"):
        assert not shell_fires(trigger, f"git checkout {branch} && git commit", branch="main")
    assert not shell_fires(trigger, "git switch -c fix && git commit", branch="main")
    assert shell_fires(trigger, "git switch -c fix; git switch -; git commit", branch="main")
    assert not shell_fires(trigger, "git commit")


@pytest.mark.parametrize(
    "command",
    ["timeout -k 5 60 git push", "env A=1 sudo -E git push", "git -C . --no-pager -c a=b push"],
)
def test_a_wrapped_command_has_run_but_is_not_stopped(command):
    assert not shell_fires(Trigger(runs="git push"), command)
    assert not shell_fires(
        Trigger(runs="make ship", unless_ran="git push"), f"{command}; make ship"
    )


def test_the_example_reads_as_a_sentence():
    assert list(map(sentence, parse_line(EXAMPLE))) == [
        "stops `git commit*` after an edit to `src/**`, unless `make test*` ran",
        "reminds at a prompt that says `refund`",
    ]


@given(st.lists(st.sampled_from(["stop", "a b", 'x"y', "\\", ";", "é\n"]), min_size=1, max_size=3))
def test_the_line_parses_back(patterns):
    when = (Trigger(runs=tuple(patterns), writes=patterns[0], stop=True).checked(),)
    assert parse_line(as_line(when)) == when


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("run ls", "`run`"),
        ("runs git commit", "quotes"),
        ('runs "git', "quote"),
        ("edits a writes", "`writes`"),
        ("edits a unless_run b", "`unless_run`"),
        ("stop asked x", "`stop`"),
    ],
)
def test_a_bad_line_names_its_fault(line, named):
    with pytest.raises(MemcuratorError, match=named):
        parse_line(line)
