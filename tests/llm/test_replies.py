import json

import pytest

from memcurator.llm.json_request import TEXT, list_of, record
from memcurator.llm.protocol import ModelError, RateLimited
from memcurator.llm.replies import answers_in

SCHEMA = record(title=TEXT, lessons=list_of(record(text=TEXT)))
ANSWER = {"title": "Export", "lessons": [{"text": "Use {braces}, ]"}]}
PLAIN = json.dumps(ANSWER)


@pytest.mark.parametrize(
    "reply",
    [
        f"```json\n{PLAIN}\n```",
        f"Here is {{the}} answer:\n{PLAIN}, as you asked.",
        f"<think>Perhaps {PLAIN.replace('Export', 'Something else')}</think>{PLAIN}",
        f'It starts {{"title": and so on. {PLAIN}',
        f'{PLAIN} With none it would be {{"title": "", "lessons": []}}',
        f'{PLAIN} For example {{"text": "{"long " * 50}"}} or {{"title": "cut',
        f"[{PLAIN}]",
        f'{PLAIN} Else: {{"title": "{"Nothing at all " * 20}", "lessons": []}}',
        f"{PLAIN.replace('Export', '...')} is the form. My answer: {PLAIN}",
        f"{PLAIN.replace('Export', 'Import')} Wait, corrected: {PLAIN}",
        PLAIN.replace("}]}", "},],}"),
    ],
    ids=range(11),
)
def test_the_answer_is_found_among_chatter(reply):
    assert answers_in(reply, SCHEMA, "m")[0] == ANSWER


def test_a_bare_list_is_the_list_that_was_asked_for():
    assert answers_in('[{"text": "A"}]', SCHEMA, "m") == [{"lessons": [{"text": "A"}]}]


def test_no_beginning_of_an_answer_passes_for_one():
    whole = json.dumps({"summary": ANSWER, "lessons": [ANSWER, ANSWER]})
    for end in range(len(whole)):
        with pytest.raises(ModelError):
            answers_in(whole[:end], SCHEMA, "m")


@pytest.mark.parametrize(
    "reply",
    [
        f'{{"lessons": [{{"text": "a "b" c"}}], "summary": {PLAIN}}}',
        f'Like {{"title": "x"}}: {PLAIN[:-3]}',
        '{"a":' * 5000,
        'The form is {"title": "what it was about", "lessons": []}. {"title": "Ex',
        '{"error": "busy", "title": "Later", "lessons": []}',
        "[1, 2]",
        f"<think>Perhaps {PLAIN}, but",
        "{}",
    ],
    ids=range(8),
)
def test_what_is_broken_is_no_answer(reply):
    with pytest.raises(ModelError, match=r"broken JSON|not the JSON"):
        answers_in(reply, SCHEMA, "m")


@pytest.mark.parametrize(
    "reply", ["You're out of extra usage. Resets at 9pm.", '[{"error": {"code": 429}}]']
)
def test_a_limit_that_comes_as_the_reply_ends_the_run(reply):
    with pytest.raises(RateLimited):
        answers_in(reply, SCHEMA, "m")
