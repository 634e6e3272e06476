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
    Key("sessions", "4", "Go to the reviewed sessions"),
    Key("history", "5", "Go to History"),
    Key("audit", "6", "Go to the Audit of rule files"),
    Key("changelog", "L", "Show the changelog of the last write"),
    Key("details_down", "J", "Scroll the details down"),
    Key("details_up", "K", "Scroll the details up"),
    Key("filter", "/", "Filter the list as you type", "filter"),
    Key("copy", "y", "Copy what is under the cursor"),
    Key("stop", "X", "Stop the model"),
    Key("problems", "!", "Show what went wrong"),
    Key("back", "escape", "Clear the range or the filter, or go back"),
    Key("theme", "T", "Choose a theme"),
    Key("palette", ":,ctrl+p", "Open the command palette"),
    Key("help", "?", "Show the keys", "help"),
    Key("quit", "q,ctrl+c", "Quit; your decisions are kept", "quit"),
)
_WRITING = (
    Key("write", "c,w", "Preview all your decisions, then write them", "write"),
    Key("undo", "u,z", "Undo the last decision", "undo"),
    Key("redo", "ctrl+r,Z", "Redo it"),
)
_EDIT_OUTSIDE = Key("edit_outside", "E", "Edit in $EDITOR")
_RANGE = Key("range", "v", "Start or end a range")
_ABOUT_AN_ENTRY = (
    Key("category", "t", "Change the category"),
    Key("pin", "p", "Pin: always first in an agent's context"),
    Key("scope", "*", "Make it global, or this project's again"),
    Key("add", "o", "Add an entry by hand"),
    _EDIT_OUTSIDE,
)
_FLAGGED = (
    Key("next", "n", "Next rule that is flagged", "next flagged"),
    Key("fix", "f", "Make the change that is proposed for it", "fix"),
    Key("approve", "space,a", "Keep it as it is, which clears its flag", "keep"),
)
_ABOUT_RULES = (
    Key("verify", "V", "Have the model hold the rules against today's code", "verify"),
    Key("propose_triggers", "W", "Have the model propose when each rule should arrive", "triggers"),
    Key("overview", "O", "Show how your rules are doing", "how they do"),
    Key("record", "H", "Show how this rule has fared in sessions, with quotes"),
    Key("sort", "s", "Sort another way, such as by how often it was broken"),
    Key("share", "P", "Share a personal rule with the team and with models"),
    Key("previous", "N", "Previous rule that is flagged"),
    _RANGE,
)

INBOX = (
    Key("open", "enter", "Review this", "review"),
    Key("draft", "D", "Have the model draft the sessions that wait", "draft"),
    Key("backlog", "b", "Review the best of all that waits", "best ten"),
    Key("drop", "d", "Dismiss the session or bring it back; remove an approved summary", "dismiss"),
    Key("edit", "e", "Edit the session's approved summary", "edit summary"),
    *_WRITING,
    Key("search", "F", "Search the summaries, and all that was said", "search"),
    Key("add", "o", "Open a transcript by its path", "open file"),
    Key("model", "M", "Choose the model, or none", "model"),
    Key("set_up", "S", "Set up an agent, or import existing rules", "set up"),
    Key("next_view", "]", "Next project"),
    Key("previous_view", "[", "Previous project"),
    Key("more", ".", "Show or hide trivial sessions, and those that a program ran"),
    Key("assign", "P", "Assign the session to a project"),
    Key("rescan", "r", "Look again"),
    _EDIT_OUTSIDE,
)
REVIEW = (
    Key("approve", "space,a", "Approve and move on, or take that back", "approve"),
    Key("drop", "d", "Reject and move on, or take that back", "reject"),
    Key("edit", "e", "Edit the words", "edit"),
    Key("merge", "m", "Merge with the similar entry or candidate", "merge"),
    *_WRITING,
    Key("keep_both", "b", "Answer another way, such as storing a repeat by itself", "other answer"),
    Key("triggers", "W", "Edit or drop its triggers", "trigger"),
    Key("soften", "S", "Turn its stops into reminders, or back"),
    Key("calls", "B", "Show the past calls at which its triggers would have fired"),
    Key("open", "enter", "Open the transcript at the evidence", "evidence"),
    Key("approve_rest", "A", "Approve all that is unmarked under this heading", "approve group"),
    Key("summary", "s", "Go to the summary"),
    *_ABOUT_AN_ENTRY,
    Key("other_match", "x", "Compare with the next similar rule"),
    Key("more", ".", "Show or hide the weaker candidates"),
    Key("next", "n", "Next undecided row"),
    Key("previous", "N", "Previous undecided row"),
    Key("next_view", "]", "Next heading"),
    Key("previous_view", "[", "Previous heading"),
    Key("pane", "tab,l,h", "Show the details in the whole window"),
    Key("model", "M", "Have the model draft this session"),
)
MEMORY = (
    *_FLAGGED,
    Key("drop", "d", "Prune", "prune"),
    Key("restore", "r", "Restore a pruned entry, or take back a rejection", "restore"),
    Key("edit", "e", "Edit the text, the topic and the triggers", "edit"),
    *_WRITING,
    Key("merge", "m", "Merge the range, or this entry with its nearest", "merge"),
    *_ABOUT_RULES,
    Key("next_view", "]", "Next view: all, flagged, duplicates, stale, pruned, rejected", "view"),
    Key("previous_view", "[", "Previous view"),
    Key("other_match", "x", "Go to the other entry of a duplicate or a conflict"),
    Key("open", "enter", "Show its sources, its history, and what sessions were told"),
    *_ABOUT_AN_ENTRY,
    Key("tidy", "C", "Have the model propose merges and topics", "tidy"),
    Key("at_source", "F", "Change the rule in the file that it came from"),
    Key("move", "M", "Move to another topic"),
    Key("rename", "R", "Rename the topic, or merge it into another"),
    Key("pane", "tab,h,l,left,right", "Switch between topics and entries"),
)
HISTORY = (
    Key("undo", "u,z", "Undo this change set", "undo this"),
    Key("open", "enter", "Show the changelog of the range, to copy or save", "changelog"),
    _RANGE,
)
AUDIT = (
    Key("open", "enter", "Open the file", "open"),
    *_FLAGGED,
    Key("drop", "d", "Delete the rule from its file", "delete"),
    Key("edit", "e", "Reword the rule in its file", "reword"),
    Key("move", "M", "Move it to a file that loads only for some paths, or into memory", "move"),
    *_WRITING,
    *_ABOUT_RULES,
    Key("next_view", "]", "Next agent", "agent"),
    Key("previous_view", "[", "Previous agent"),
    Key("rescan", "r", "Read the files again"),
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
    Key("no", "n", "Write nothing yet"),
    Key("drop", "d", "Dismiss the undecided lessons with this write", "dismiss the undecided"),
    _CLOSE,
)
CHANGELOG = (
    Key("back", "enter,escape,q", "Close", "done"),
    Key("pane", "tab", "Next form: with the words, net effect, or plain", "words / net"),
    Key("copy", "y", "Copy the changelog", "copy"),
    Key("save", "s", "Save it to a file", "save"),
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
    Key("open", "enter,y", "Choose this", "choose"),
    Key("inspect", "p", "Show exactly what would be sent", "show what is sent"),
    Key("scope", "*", "For this project, or for all", "all projects"),
    Key("background", "b", "Also draft each session as it ends", "background"),
    Key("back", "escape,q,n", "Not now", "not now"),
)
SEARCH = (
    Key("open", "enter", "Open the transcript, at the match", "transcript"),
    Key("add", "o", "Make a candidate of the match", "make a candidate"),
    Key("reopen", "r", "Review its session", "review"),
    Key("filter", "/", "Search", "search"),
    _CLOSE,
)
RECORD = (Key("drop", "d", "Strike a wrong report, or take that back", "strike"), _CLOSE)
FORM = (
    Key("submit", "enter", "Accept", "accept"),
    Key("field", "tab,shift+tab", "Next field", "next field"),
    Key("rewrite", "ctrl+g", "Have the model word the text", "model rewords"),
    Key("select_all", "f7", "Select the whole text", "select all"),
    Key("clear", "ctrl+u", "Clear the whole text", "clear"),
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
    "Search": SEARCH,
    "History": HISTORY,
    "Audit": AUDIT,
    "Choosing a model": MODEL_CHOICE,
    "A rule's record": RECORD,
    "Questions": QUESTION,
    "Editors": FORM,
}
_SHORT_NAMES = {"escape": "esc", "pagedown": "pgdn", "pageup": "pgup"}


def names(key: Key, remapped: Mapping[str, str], own: Keys = ()) -> list[str]:
    """The keys of an action as the user knows them, less those given to another of `own`."""
    if key.action in remapped:
        return _split(remapped[key.action])
    others = [other for other in own if other.action in remapped]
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
    return next((key.action for key in own if pressed.intersection(names(key, remapped, own))), "")


def check_remapping(remapped: Mapping[str, str], origin: str) -> None:
    """Refuse a name that would be passed over in silence, and one key given to two actions."""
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
    screens = [own + EVERYWHERE for own in (INBOX, REVIEW, MEMORY, HISTORY, AUDIT)]
    for screen in (
        *(own + MOVING for own in (*screens, *SECTIONS.values()) if own is not FORM),
        FORM,
    ):
        taken: dict[str, str] = {}
        for action in (key.action for key in screen if key.action in remapped):
            for name in _split(remapped[action]):
                if taken.setdefault(name, action) != action:
                    both = f"{taken[name]} and {action}"
                    raise MemcuratorError(f"{origin}: [keys] gives {name} to both {both}")
