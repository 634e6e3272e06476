"""Session end: note where the transcript is, and return."""

import os
import sys

from memcurator.activity import Activity
from memcurator.agents.hooks.payload import Payload
from memcurator.agents.hooks.settings import is_on
from memcurator.agents.hooks.time_limit import Fields
from memcurator.git import Checkout
from memcurator.home import Home


def session_end(home: Home, payload: Payload) -> Fields:
    if not payload.transcript:
        return {}  # the agent keeps none
    folder = payload.folders[0].absolute()
    place = Checkout(folder).place
    session = {
        "path": os.path.join(payload.cwd, os.path.expanduser(payload.transcript)),
        "cwd": str(folder),
        "session_id": payload.session_id,
    }
    activity = Activity(home)
    activity.note_ended(place, session)
    if is_on(home, "background_drafts"):
        activity.enqueue(session)
        _start_drafting()
    return {}


def _start_drafting() -> None:
    """The process shares no pipe or terminal with the agent, which would wait for it or end it."""
    import subprocess

    # -P keeps the project's own modules off the import path.
    command = [sys.executable, "-P", "-m", "memcurator.cli.background"]
    detached = 0
    if sys.platform == "win32":
        detached = subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP
    subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=detached,
    )
