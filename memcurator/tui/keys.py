"""Every key, in one table that feeds the bindings, footer, help, palette and docs."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import NamedTuple

from memcurator.errors import MemcuratorError


class Key(NamedTuple):
    action: str  # also its name under [keys] in config.toml
    keys: str  # Textual's names, joined by commas; the first is the one shown
    help: str
    label: str = ""  # in the footer; keys without one are left to the help
    yields: bool = False  # added after the first release, so a user's own use of its key stands


Keys = tuple[Key, ...]

MOVING = (
    Key("down", "j,down", "Move down"),
    Key("up", "k,up", "Move up"),
    Key("first", "g,home", "Go to the top"),
    Key("last", "G,end", "Go to the end"),
    Key("page_down", "ctrl+d,pagedown", "Half a page down"),
    Key("page_up", "ctrl+u,pageup", "Half a page up"),
)
EVERYWHERE = (
    Key("inbox", "1", "Go to the Inbox"),
    Key("review", "2", "Go to the Review"),
    Key("memory", "3", "Go to Memory"),
    Key("sessions", "4", "Go to Sessions"),
    Key("history", "5", "Go to History"),
    Key("audit", "6", "Go to the Audit of rule files", yields=True),
    Key("changelog", "L", "Show the changelog of the last write", yields=True),
    Key("details_down", "J", "Scroll the details down"),
    Key("details_up", "K", "Scroll the details up"),
    Key("filter", "/", "Filter the list as you type", "filter"),
    Key("copy", "y", "Copy what is under the cursor"),
    Key("back", "escape", "Clear the range or the filter, or go back"),
    Key("theme", "T", "Choose a theme"),
    Key("palette", ":,ctrl+p", "Open the command palette"),
    Key("help", "?", "Show the keys", "help"),
    Key("quit", "q,ctrl+c", "Quit; what is staged is kept", "quit"),
)
_WRITE = Key("write", "c,w", "Preview what is staged, then write it", "write")
_UNDO = Key("undo", "u,z", "Undo the last step", "undo")
_REDO = Key("redo", "ctrl+r,Z", "Redo it")
_EDIT_OUTSIDE = Key("edit_outside", "E", "Edit in $EDITOR")
_RANGE = Key("range", "v", "Start or end a range", "range")
_ABOUT_AN_ENTRY = (
    Key("category", "t", "Change the category", "category"),
    Key("pin", "p", "Pin: always first in an agent's context"),
    Key("scope", "*", "Make it global, or this project's again"),
    Key("add", "o", "Add an entry by hand"),
)

INBOX = (
    Key("open", "enter", "Review this session", "review"),
    Key(
        "draft", "D", "Have the model draft the waiting sessions, or stop it", "draft", yields=True
    ),
    Key(
        "backlog", "b", "Review all unreviewed sessions, the best ten lessons at a time", "best ten"
    ),
    Key("drop", "d", "Dismiss the session, or bring it back; its file is untouched", "dismiss"),
    Key("add", "o", "Open a transcript by its path", "open file"),
    Key("next_view", "]", "Next project", "project"),
    Key("previous_view", "[", "Previous project"),
    Key("more", ".", "Show or fold trivial, subagent and headless sessions", "folded"),
    Key("assign", "P", "Assign the session to a project"),
    Key("next", "n", "Next unreviewed session"),
    Key("previous", "N", "Previous unreviewed session"),
    Key("rescan", "r", "Look for sessions again", "rescan"),
    Key("problems", "!", "Show the files that could not be read"),
    Key("model", "M", "Choose the model that drafts, or none", "model", yields=True),
    Key("set_up", "S", "Set up an agent, or import existing rules"),
)
REVIEW = (
    Key("approve", "space,a", "Approve and move on; a duplicate becomes a source", "approve"),
    Key("drop", "d", "Reject and move on", "reject"),
    Key("edit", "e", "Edit the text and the topic", "edit"),
    Key("merge", "m", "Merge into the similar entry, or replace one that conflicts", "merge"),
    _WRITE,
    _UNDO,
    Key(
        "approve_rest",
        "A",
        "Approve the unflagged rest of the category, or every summary",
        "approve category",
    ),
    Key("open", "enter", "Open the transcript at the evidence", "transcript"),
    Key("summary", "s", "Go to the summary", "summary"),
    *_ABOUT_AN_ENTRY,
    _EDIT_OUTSIDE,
    _REDO,
    Key("keep_both", "b", "Approve a duplicate as an entry of its own"),
    Key("other_match", "x", "Compare with the next similar entry"),
    Key("more", ".", "Show or hide the leads and weaker candidates"),
    Key("next", "n", "Next undecided candidate"),
    Key("previous", "N", "Previous undecided candidate"),
    Key("next_view", "]", "Next category"),
    Key("previous_view", "[", "Previous category"),
    Key("pane", "tab,l,h", "Evidence, similar entries or summary, in a small window"),
    Key("model", "M", "Ask the model, or cancel the request"),
    Key("problems", "!", "Show warnings and the model's last error"),
)
MEMORY = (
    Key("next", "n", "Next flagged entry", "next flagged"),
    Key("fix", "f", "Stage the fix for the finding, or for all in the range", "fix"),
    Key("approve", "space,a", "Keep: confirm that it still holds, which clears its flag", "keep"),
    Key("drop", "d", "Prune", "prune"),
    Key("restore", "r", "Restore a pruned entry, or take back a rejection", "restore"),
    Key("edit", "e", "Edit the text and the topic", "edit"),
    _WRITE,
    Key("merge", "m", "Merge the range, or this entry with its nearest", "merge"),
    _UNDO,
    _RANGE,
    Key("next_view", "]", "Next view: all, flagged, duplicates, stale, pruned, rejected", "view"),
    Key("previous_view", "[", "Previous view"),
    Key("previous", "N", "Previous flagged entry"),
    Key("other_match", "x", "Go to the other entry of a duplicate or a conflict"),
    Key("open", "enter", "Show sources, references and history"),
    *_ABOUT_AN_ENTRY,
    _EDIT_OUTSIDE,
    _REDO,
    Key("tidy", "C", "Have the model propose merges and topics", "tidy", yields=True),
    Key("at_source", "F", "Change the rule in the file that it came from", yields=True),
    Key("sort", "s", "Sort by topic, or by delivery to agents", yields=True),
    Key("move", "M", "Move to another topic"),
    Key("rename", "R", "Rename the topic, or merge it into another"),
    Key("pane", "tab,h,l,left,right", "Switch between topics and entries"),
)
SESSIONS = (
    Key("open", "enter", "Open the transcript, at the match", "transcript"),
    Key("add", "o", "Make a candidate of the match", "make a candidate", yields=True),
    Key("next_view", "]", "Next project", "project", yields=True),
    Key("previous_view", "[", "Previous project", yields=True),
    Key("edit", "e", "Edit the summary", "edit"),
    Key("drop", "d", "Remove the summary", "remove"),
    Key("reopen", "r", "Reopen the session in Review", "reopen"),
    _WRITE,
    _UNDO,
    _EDIT_OUTSIDE,
    _REDO,
)
HISTORY = (
    Key("undo", "u,z", "Undo this change set", "undo this"),
    Key("open", "enter", "Show the changelog of the range, to copy or save", "changelog"),
    _RANGE,
)
AUDIT = (
    Key("open", "enter", "Show the rules of the file or the finding", "rules", yields=True),
    Key("next", "n", "Next finding", "next finding", yields=True),
    Key("fix", "f", "Fold a rule that is said twice into one place", "fold", yields=True),
    Key("drop", "d", "Delete the rule from its file", "delete", yields=True),
    Key("edit", "e", "Reword the rule in its file", "reword", yields=True),
    Key("move", "M", "Move it to a path-scoped rule file, or into memory", "move", yields=True),
    *(key._replace(yields=True) for key in (_WRITE, _UNDO, _REDO, _RANGE)),
    Key("next_view", "]", "Next agent", "agent", yields=True),
    Key("previous_view", "[", "Previous agent", yields=True),
    Key("previous", "N", "Previous finding", yields=True),
    Key("rescan", "r", "Read the files again", yields=True),
)

_CLOSE = Key("back", "escape,q", "Close", "back")
TRANSCRIPT = (
    Key("add", "o,enter", "Turn this line into a candidate", "make a candidate"),
    Key("filter", "/", "Search", "search"),
    Key("next", "n", "Next match", "next"),
    Key("previous", "N", "Previous match", "previous"),
    Key("copy", "y", "Copy the line", "copy"),
    _CLOSE,
)
PREVIEW = (
    Key("open", "enter,y", "Write", "write"),
    Key("no", "n", "Write nothing yet", yields=True),
    Key("drop", "d", "Dismiss all undecided candidates with this write", "dismiss the undecided"),
    _CLOSE,
)
CHANGELOG = (
    Key("back", "enter,escape,q", "Close", "done"),
    Key(
        "pane", "tab", "Next form: with the words, net effect, or plain", "words / net", yields=True
    ),
    Key("copy", "y", "Copy the changelog", "copy"),
    Key("save", "s", "Save it to a file", "save"),
    Key("next", "n", "Go to the findings in Memory", "fix findings"),
)
PAGER = (Key("back", "escape,q,enter", "Close", "back"), Key("copy", "y", "Copy the text", "copy"))
PICKER = (Key("open", "enter", "Choose", "choose"), Key("filter", "/", "Filter", "filter"), _CLOSE)
WAITING = (Key("back", "escape,q", "Cancel", "cancel"),)
QUESTION = (
    Key("yes", "y,enter", "Yes", "yes"),
    Key("no", "n", "No", "no"),
    Key("inspect", "p", "Show exactly what would be sent", "show what is sent"),
    Key("back", "escape,q", "Not now", "not now"),
)
MODEL_CHOICE = (
    Key("open", "enter,y", "Choose this", "choose", yields=True),
    Key("inspect", "p", "Show exactly what would be sent", "show what is sent", yields=True),
    Key("scope", "*", "For this project, or for all", "all projects", yields=True),
    Key("background", "b", "Also draft each session as it ends", "background", yields=True),
    Key("back", "escape,q,n", "Not now", "not now", yields=True),
)
PROPOSALS = (
    Key("approve", "space,a", "Approve the proposal and move on", "approve", yields=True),
    Key("drop", "d", "Reject it and move on", "reject", yields=True),
    Key("edit", "e", "Edit its wording", "edit", yields=True),
    *(key._replace(yields=True) for key in (_WRITE, _UNDO, _CLOSE)),
)
FORM = (
    Key("submit", "enter", "Accept", "accept"),
    Key("field", "tab,shift+tab", "Next field", "next field"),
    Key("rewrite", "ctrl+g", "Have the model word the text", "model rewords", yields=True),
    Key("select_all", "ctrl+a", "Select the whole text", "select all", yields=True),
    Key("clear", "ctrl+u", "Clear the whole text", "clear", yields=True),
    Key("leave", "escape,ctrl+c", "Leave", "leave"),
)

SECTIONS: dict[str, Keys] = {
    "Moving": MOVING,
    "Everywhere": EVERYWHERE,
    "Inbox": INBOX,
    "Review": REVIEW,
    "Transcript": TRANSCRIPT,
    "Write preview": PREVIEW,
    "Changelog": CHANGELOG,
    "Memory": MEMORY,
    "Sessions": SESSIONS,
    "History": HISTORY,
    "Audit": AUDIT,
    "Choosing a model": MODEL_CHOICE,
    "Tidy proposals": PROPOSALS,
    "Questions": QUESTION,
    "Editors": FORM,
}
_SHORT_NAMES = {"escape": "esc", "pagedown": "pgdn", "pageup": "pgup"}


def names(key: Key, remapped: Mapping[str, str], own: Keys = ()) -> list[str]:
    """The keys of an action as the user knows them, less those given to another of `own`."""
    if key.action in remapped:
        return _split(remapped[key.action])
    others = [other for other in own if other.action in remapped and not other.yields]
    taken = {name for other in others for name in _split(remapped[other.action])}
    return [name for name in _split(key.keys) if name not in taken]


def _split(keys: str) -> list[str]:
    return [_SHORT_NAMES.get(name, name) for name in map(str.strip, keys.split(","))]


def find(action: str, own: Keys) -> Key:
    """An action's key on one screen, or else on the first that has it."""
    return next(key for keys in (own, *SECTIONS.values()) for key in keys if key.action == action)


def action_for(name: str, character: str | None, own: Keys, remapped: Mapping[str, str]) -> str:
    """What a key does on one screen. Punctuation goes by its character as well as by its name."""
    is_chord = "+" in name.removeprefix("shift+")
    pressed = {_SHORT_NAMES.get(name, name), None if is_chord else character}
    matching = (key for key in own if pressed.intersection(names(key, remapped, own)))
    # Of two, the one that the first release had wins.
    return next((key.action for key in sorted(matching, key=lambda key: key.yields)), "")


def check_remapping(remapped: Mapping[str, str], origin: str) -> None:
    """Refuse a name that would be passed over in silence, and a key that would shadow another."""
    from textual.keys import Keys as Named

    actions = {key.action for section in SECTIONS.values() for key in section}
    known = {name.value for name in Named} | {"space", "comma", *_SHORT_NAMES.values()}
    for action, keys in remapped.items():
        if action not in actions:
            near = get_close_matches(action, actions, 1)
            hint = f"; did you mean {near[0]}?" if near else ""
            raise MemcuratorError(f"{origin}: [keys] has no action named {action}{hint}")
        for name in map(str.strip, keys.split(",")):
            if name not in known and len(name.removeprefix("alt+")) != 1:
                raise MemcuratorError(f"{origin}: [keys] {action}: {name!r} is not a key")
            if (len(name) == 1 or name in ("space", "comma")) and find(action, ()) in FORM:
                raise MemcuratorError(f"{origin}: [keys] {action}: {name!r} is needed for typing")
    screens = [own + EVERYWHERE for own in (INBOX, REVIEW, MEMORY, SESSIONS, HISTORY, AUDIT)]
    screens += [TRANSCRIPT, PREVIEW, CHANGELOG, QUESTION, PAGER, PICKER, MODEL_CHOICE, PROPOSALS]
    for screen in (*(own + MOVING for own in screens), FORM):
        taken: dict[str, str] = {}
        for key in (key for key in screen if not key.yields):
            # An action may lose some of its keys to another, but not all.
            for name in names(key, remapped, screen) or names(key, remapped):
                if taken.setdefault(name, key.action) != key.action:
                    both = f"{taken[name]} and {key.action}"
                    raise MemcuratorError(f"{origin}: [keys] gives {name} to both {both}")
