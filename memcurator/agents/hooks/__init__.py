"""What agents run when a session starts or ends, at a prompt and at a tool call.

An agent waits for these, so they import little, give up on anything slow, and always exit 0.
"""

import json
import os
import sys
from contextlib import suppress

from memcurator.activity import HOOK_FAULT, Activity
from memcurator.agents.hooks.payload import Payload, read_payload
from memcurator.agents.hooks.time_limit import Fields, within
from memcurator.errors import MemcuratorError
from memcurator.home import Home
from memcurator.tags import INTERNAL_RUN

EVENTS = ("session-start", "prompt", "tool", "session-end")
USAGE = f"memcurator hook {'|'.join(EVENTS)} [--agent AGENT] [--home DIR] [--project DIR]"
WORK_SECONDS = 4.0


def run(arguments: list[str]) -> None:
    event = "hook"
    try:
        event, options = _parse(arguments)
        if "--home" in options:
            os.environ["MEMCURATOR_HOME"] = options["--home"]
        payload = read_payload(event, options.get("--agent", ""), options.get("--project", ""))
        if not os.environ.get(INTERNAL_RUN) and not payload.is_idle:
            reply = within(WORK_SECONDS, "the hook's work", lambda: _handle(event, payload))
            if reply:
                print(json.dumps(reply), flush=True)
    except BaseException as error:  # even Ctrl-C must not read as a failure to the agent
        report(event, error)


def report(area: str, error: BaseException) -> None:
    """Log a fault, and say it on stderr, which agents show in their verbose modes."""
    with suppress(Exception):  # nowhere would be left to say it
        from memcurator import log
        from memcurator.redact import redact

        home, message = Home(), redact(str(error))
        if isinstance(error, MemcuratorError | OSError):
            log.record(home, area, message)
        else:
            log.record_crash(home, area, error)
        print(f"memcurator {area}: {message}", file=sys.stderr, flush=True)
        Activity(home).save(HOOK_FAULT, message=f"{area}: {message}")


def _parse(arguments: list[str]) -> tuple[str, dict[str, str]]:
    words = iter(arguments)
    events, options = [], {}
    for word in words:
        name, _, value = word.partition("=")
        if name in ("--agent", "--home", "--project"):
            options[name] = value or next(words, "")
        else:
            events.append(word)
    if len(events) != 1 or events[0] not in EVENTS:
        raise MemcuratorError(f"usage: {USAGE}")
    return events[0], options


def _handle(event: str, payload: Payload) -> Fields:
    if event == "session-end":
        from memcurator.agents.hooks.end import session_end

        return session_end(Home(), payload)
    from memcurator.agents.hooks.delivery import Delivery

    delivery = Delivery(Home(), payload, lambda error: report(event, error))
    if event == "session-start":
        from memcurator.agents.hooks.start import session_start

        return session_start(delivery)
    if not delivery.stores:
        return {}
    if event == "prompt":
        from memcurator.agents.hooks.prompt import prompt_submitted

        return prompt_submitted(delivery)
    from memcurator.agents.hooks.tool import tool_called

    return tool_called(delivery)
