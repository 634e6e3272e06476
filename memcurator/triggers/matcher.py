"""Hold an entry's triggers against what a session is doing. No pattern becomes a regex."""

from collections.abc import Iterable, Mapping, Sequence

from memcurator.globs import covering, fits

# A trigger's moment; the command, path, prompt or output; and for an edit, its new text.
Step = tuple[str, str, str]
BRANCH = "branch"  # no moment: the steps after it are on this branch, or if empty on the session's
RAN = "ran"  # no moment: what a `timeout 60` or the like has run, which counts for `unless_ran`

# A Trigger's `patterns` and its `stop`. Hooks cannot wait for the library behind that class.
Plain = tuple[Mapping[str, Sequence[str]], bool]


class Firing:
    def __init__(self, stop: bool, moment: str, pattern: str, subject: str) -> None:
        self.stop, self.moment, self.pattern, self.subject = stop, moment, pattern, subject


class Work:
    """What a session has done so far."""

    def __init__(self, steps: Iterable[Sequence[str]] = (), branch: str = "") -> None:
        self.branch = branch
        self.edited: set[str] = set()
        self.ran: set[str] = set()
        self.ran_since_edit: set[str] = set()
        self.add(steps)

    def add(self, steps: Iterable[Sequence[str]]) -> None:
        for moment, subject, *_ in steps:
            if moment == "edits":
                self.edited.add(subject)
                self.ran_since_edit.clear()
            elif moment in ("runs", RAN):
                self.ran.add(subject)
                self.ran_since_edit.add(subject)


def firing(when: Sequence[Plain], steps: Sequence[Step], call: str, work: Work) -> Firing | None:
    """A stop if any fires, else a reminder. `call` is the whole of a shell call."""
    found = None
    for fields, stop in when:
        for at, (moment, subject, written) in enumerate(steps):
            if (
                moment in fields
                and (stop or not found)
                and (pattern := _MATCHERS[moment](fields[moment], subject))
                and _holds(fields, call if moment == "runs" else written, steps[:at], work)
            ):
                found = Firing(stop, moment, pattern, subject)
                if stop:
                    return found
    return found


def _holds(
    fields: Mapping[str, Sequence[str]], text: str, earlier: Sequence[Step], work: Work
) -> bool:
    """Whether the trigger's conditions do. The earlier steps of the same call count as done."""
    in_call = Work(earlier, next((it[1] for it in reversed(earlier) if it[0] == BRANCH), ""))
    ran = work.ran if "edits" in fields else () if in_call.edited else work.ran_since_edit
    for name, patterns in fields.items():
        if name in ("writes", "unless_writes"):
            found = bool(_within(patterns, text))
        elif name in ("after_editing", "unless_edited"):
            found = any(covering(patterns, path) for path in (*work.edited, *in_call.edited))
        elif name == "unless_ran":
            found = any(_whole(patterns, command) for command in (*ran, *in_call.ran))
        elif name == "on_branch":
            branch = in_call.branch or work.branch
            found = bool(branch and _whole(patterns, branch))
        else:
            continue
        if found == name.startswith("unless"):
            return False
    return True


def _whole(patterns: Iterable[str], text: str) -> str:
    """The first pattern that matches all of the text, if any does. The others do likewise."""
    for pattern in patterns:
        if fits(pattern, text):
            return pattern
    return ""


def _within(patterns: Iterable[str], text: str) -> str:
    return next((pattern for pattern in patterns if fits(f"*{pattern}*", text)), "")


def folded(text: str) -> str:
    return " ".join(text.casefold().replace("’", "'").split())


def _phrase(patterns: Iterable[str], prompt: str) -> str:
    text = f" {folded(prompt)} "
    for pattern in patterns:
        phrase, at = folded(pattern), 0
        head, star, _ = phrase.partition("*")
        while (at := text.find(head, at + 1)) > 0:
            if _joins(text[at - 1] + phrase[0]):
                continue
            if star and not fits(f"{phrase}*", text[at:]):
                break  # nor would it fit from further on
            if star or not _joins(phrase[-1] + text[at + len(phrase)]):
                return pattern
    return ""


def _joins(pair: str) -> bool:
    """Whether two characters are of one word. From Thai on, most scripts put no space there."""
    return pair.replace("_", "a").isalnum() and not any(
        "\u0e00" <= c < "\u1e00" or c > "\u2e7f" for c in pair
    )


_MATCHERS = {"runs": _whole, "edits": covering, "asked": _phrase, "fails": _within}
