"""Judge whether some words can be understood alone, and join those that cannot."""

import re
from collections.abc import Sequence
from functools import lru_cache

from memcurator.language.words import terms
from memcurator.rulefiles import cues

_VERBS = (
    "add always ask avoid be break call check choose commit create declare define delete do "
    "document don't dont edit ensure export extract favor favour fix follow format group handle "
    "implement import include install keep let limit log maintain make minimize mock move must "
    "name never no only open order organize pass place prefer provide push put read rebase remove "
    "return reuse run separate set should split start store test treat try update use validate "
    "verify wrap write"
)
_DIRECTIVE = re.compile(rf"\W*(?:{'|'.join(_VERBS.split())})\b(?![:：-])", re.IGNORECASE)
_RULE = re.compile(
    r"\b(?:must|never|always|should|do not|don['’]t|cannot|forbidden|immer|niemals|muss|müssen|kein"
    r"|toujours|jamais|doit|siempre|nunca|sempre|debe|deve|всегда|никогда|нельзя)\b"
    r"|必须|必須|务必|禁止|严禁|不要|不得|必ず|ないで|반드시|금지",
    re.IGNORECASE,
)
_ORDER = re.compile(r"(?i)[\W\d]*(?:always|never|do not|don['’]t|use(?! cases?)|prefer|avoid) ")
_PROHIBITION = re.compile(r"\W*(never|do not|don['’]t)(?:s| do)?\W*", re.IGNORECASE)
_POINTS_BACK = re.compile(
    r"\W*(?:it|its|they|them|these|those|both|otherwise|also|then|instead|however|or|but|except"
    r"|(?:this|that)(?! (?:project|repo|repository|codebase|package|file|document|guide)\b))\b"
    r"|(?:これ|それ|そのため|这样|否则)",
    re.IGNORECASE,
)
_EXPLAINS = re.compile(
    r"\W*(?:why|how to apply|reason|rationale|because|solution|fix|cause|workaround|exceptions?"
    r"|examples?|e\.g\.|原因|理由|修复|解决|例)\s*[:：]",
    re.IGNORECASE,
)
_NO_SUBJECT = re.compile(
    r"[A-Z][a-z]+ed (?:by|in|with|via|to|for|as|on) "
    r"|(?:Uses|Contains|Handles|Starts|Runs|Builds|Creates|Generates|Installs|Loads|Opens|Prints"
    r"|Checks|Requires|Returns|Serves|Launches) (?!are|must|should|may|can|take|fail|need)"
)
_LABEL = re.compile(r"(?:`[^`]+`|[^\s:：]+(?: [^\s:：]+){0,2}?)(?: ?[:：]| [-—–→] )")
_DOCUMENT = re.compile(r"[\w-]{1,80}\.mdc?\b")  # whose name is no part of what a rule says
_FILE_NAME = re.compile(r"[\w.-]+\.mdc?", re.IGNORECASE)
# A heading made of these alone says nothing of what is below it, or nothing that could narrow it.
_EMPTY_WORDS = """a about additional agent agents ai always an and assistant basic best claude code
    coding common context conventions copilot core critical cursor details development do dos
    essential gemini general guidance guide guideline guidelines hard important info information
    instruction instructions introduction key main mandatory memory misc more must note notes of
    other our overview practices preferences principles project quick reference reminders repo
    repository requirements rule rules standards summary system the tips"""
_BROAD_WORDS = """architecture commands discipline gotchas organization patterns quality stack
    structure style tech tooling tools workflow workflows"""
# What rules are about in any project. Another word may name a part of this one, or be a ban.
_SUBJECT_WORDS = """api branches branching build building changes comments commit commits committing
    communication configuration data database databases debugging dependencies deploy deploying
    deployment design dev docs documentation environment error errors files format formatting git
    github handling imports install installation lint linting logging management manager migrations
    money naming package packages performance personal pr process prs pull release releases
    requests review reviews running safety secrets security setup team test testing tests types
    typing usage version versioning work working"""
_EMPTY = set(_EMPTY_WORDS.split())
_BROAD = _EMPTY.union(_BROAD_WORDS.split())
_SUBJECTS = _BROAD.union(_SUBJECT_WORDS.split())
_DECORATION = re.compile(r"^(?:[^\w`@.(\[\"'<$/~❌🚫⛔✗✘]|\d+(?:[.)]|(?:\.\d+)+\.?) )+")
_WORD = re.compile(
    r"`[^`]+`|[\u3040-\u9fff]{1,2}|[\u0e00-\u0eff]{1,5}|[^\W\u3040-\u9fff][^\s\u3040-\u9fff]*"
)
_CLAUSE_END = re.compile(r"[.!?;] |[。；]| [-–—] ")
_ENDINGS = (".", "!", "?", "。", ":", "：", ";")


@lru_cache(maxsize=16)  # a line is asked several times in a row
def word_count(text: str) -> int:
    return len(_WORD.findall(text))


def is_directive(text: str) -> bool:
    return bool(_DIRECTIVE.match(text))


def is_rule(text: str) -> bool:
    """An instruction, as against a name or a description."""
    return is_directive(text) or insists(text)


def is_order(heading: str) -> bool:
    """A heading that is a rule by itself, such as "Always use pnpm"."""
    opens = _ORDER.match(heading) and word_count(heading.partition("(")[0]) > 2
    return bool(opens) and not leads_in(heading) and not cues.ANNOUNCES.search(heading)


def insists(text: str) -> bool:
    """With a word such as `must` or `never`."""
    return bool(_RULE.search(text))


def prohibition(text: str) -> str:
    """`never`, `do not` or `don't`, if the text says no more than that."""
    found = _PROHIBITION.fullmatch(text)
    return found[1] if found else ""


def stands_alone(text: str) -> bool:
    words = word_count(text)
    if points_back(text) or lacks_subject(text):
        return False
    if _LABEL.match(text):
        return words >= 14 or (words >= 7 and is_rule(text))
    return words >= (4 if is_rule(text) else 11) or (words >= 5 and is_complete(text))


def points_back(text: str) -> bool:
    return bool(_POINTS_BACK.match(text))


def lacks_subject(text: str) -> bool:
    return bool(_NO_SUBJECT.match(text))


def explains(text: str) -> bool:
    """A reason or a remedy for what came before it."""
    return bool(_EXPLAINS.match(text))


def continues(text: str) -> bool:
    return explains(text) or points_back(text)


def restricts(text: str) -> bool:
    """Whether it forbids or limits."""
    return bool(cues.FORBIDS.match(text) or cues.LIMITS.match(text))


def judges_list(text: str, *, list_follows: bool = False) -> bool:
    """Whether it forbids or limits the list before it: "All of the above is forbidden"."""
    clause = _CLAUSE_END.split(text, maxsplit=1)[0]
    looks_back = cues.LOOKS_BACK.search(clause) or (cues.THESE.match(clause) and not list_follows)
    return bool(looks_back and restricts(clause)) and not leads_in(text.rstrip("*"))


def announces(text: str, *, limit: bool = False) -> bool:
    """Whether it ends by speaking of what comes next; with `limit`, by forbidding or limiting."""
    clause = _CLAUSE_END.split(text)[-1]
    if limit and not restricts(clause):
        return False
    return bool(leads_in(text) or cues.ANNOUNCES.search(clause))


def is_complete(text: str) -> bool:
    return text.endswith((".", "!", "?", "。"))


def leads_in(text: str) -> bool:
    return text.endswith((":", "："))


@lru_cache(maxsize=256)
def title(heading: str) -> str:
    """A heading without its number or emoji; empty if it says nothing about what is below."""
    words = _DECORATION.sub("", heading).rstrip(":： ")
    return "" if _FILE_NAME.fullmatch(words) or _words(words) <= _EMPTY else words


def adds_nothing(title: str, text: str = "") -> bool:
    """Whether it is as broad as "Code style", or has only words that the text has too."""
    return not (own := _words(title) - _BROAD) or own <= _words(_DOCUMENT.sub("", text))


def is_subject(title: str, text: str) -> bool:
    """Whether it only says what the text is about, which then means the same without it."""
    return set(terms(" ".join(_words(title) - _SUBJECTS))) <= set(terms(text))


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+|[❌🚫⛔✗✘]", text.casefold()))


def followed(first: str, second: str) -> str:
    return f"{first}{'' if first.endswith(_ENDINGS) else '.'} {second}" if first else second


def under(lead: str, text: str) -> str:
    """`Lead: text`."""
    if not lead:
        return text
    if is_complete(lead):
        return f"{lead} {text}"
    lead = lead.rstrip(":： ")
    return f"{lead} — {text}" if _LABEL.match(text) else f"{lead}: {text}"


def listed(parts: Sequence[str]) -> str:
    last = parts[-1]
    return "; ".join([*(part.rstrip(".;,。") for part in parts[:-1]), last])


def code(text: str) -> str:
    return f"`` {text} ``" if "`" in text else f"`{text}`"
