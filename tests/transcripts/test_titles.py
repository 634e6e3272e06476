import pytest

from tests.transcripts.samples import ASK, DONE, claude_chain, parse


def titled(*prompts, branch="main", given=""):
    fields = {"gitBranch": branch}
    turns = [
        turn for text in prompts for turn in (("user", text, fields), ("assistant", DONE, fields))
    ]
    return parse(*claude_chain(*turns), {"type": "ai-title", "aiTitle": given}).session.title


EMPTY = [
    "14",
    "ok lets get back to main",
    "hi",
    "Hola",
    "commit and push",
    "PR #90",
    "/ship --auto",
]


@pytest.mark.parametrize("opening", EMPTY)
def test_an_opening_that_names_no_work_gives_way_to_the_first_real_request(opening):
    assert titled(opening, "yes, do that", ASK, branch="fix/refunds") == ASK


@pytest.mark.parametrize("opening", EMPTY)
def test_with_no_real_request_the_branch_names_the_work(opening):
    assert titled(opening, "go ahead", branch="fix/refunds") == "fix/refunds"
    assert titled(opening, "go ahead") == opening


@pytest.mark.parametrize("request_", ["Fix refunds", "修复退款的舍入", "Почини возвраты"])
def test_a_short_request_is_enough(request_):
    assert titled(request_, ASK) == request_


def test_the_agents_title_stands_unless_it_says_nothing():
    assert titled(ASK, given="Refunds") == "Refunds"
    assert titled(ASK, given="Coding session") == ASK


def test_pasted_code_is_no_title():
    assert titled(f"```\nTraceback\n```\n{ASK}") == ASK
