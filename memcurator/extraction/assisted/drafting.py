"""Turn a model's answers, one for each chunk, into one checked draft."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, zip_longest
from typing import get_args

from msgspec.structs import replace

from memcurator.errors import MemcuratorError
from memcurator.extraction.assisted.answer import PARTS, Answer, Claim
from memcurator.extraction.assisted.digest import Chunk
from memcurator.extraction.assisted.known import Known
from memcurator.extraction.assisted.merging import merged
from memcurator.extraction.assisted.quotes import verified
from memcurator.extraction.summary import TITLE_LENGTH, summary_text
from memcurator.language.topics import category_for, coin_topic
from memcurator.model.draft import Candidate, Draft, Outcome, Report
from memcurator.model.memory import Summary
from memcurator.model.topics import CATEGORIES, Category, recategorised, slug, topic_path
from memcurator.redact import is_redacted
from memcurator.text import count, shorten, wording

_TEXT_LENGTH = 500
_WHY_LENGTH = 80
_MAX_FILES = 5
_SENTENCE_LENGTH = 400
_PART_LENGTH = 600


def drafted(
    blank: Draft,
    answered: Sequence[tuple[Chunk, Answer]],
    known: Known,
    earlier: Draft | None = None,
) -> Draft:
    """`blank` names the session and the model. Lessons with no real quote are only counted.

    The lessons of `earlier`, the session's draft before it grew, are kept.
    """
    answers = [answer for _, answer in answered]
    checked = [
        [_candidate(lesson, chunk, known) for lesson in answer.lessons]
        for chunk, answer in answered
    ]
    summary, warnings = _summary(answers, blank), []
    if dropped := sum(candidates.count(None) for candidates in checked):
        warnings.append(
            f"dropped {count(dropped, 'candidate')} from {blank.model} that lacked a text or "
            "a quote found in the transcript"
        )
    if summary is None:
        warnings.append(f"{blank.model} gave no summary")
    by_chunk = [list(filter(None, candidates)) for candidates in checked]
    looked = set(known.rules).intersection(*(answer.shown for answer in answers))
    # A rule that is reported with no real quote may well have come up.
    claims = [(claim, chunk) for chunk, answer in answered for claim in answer.reports]
    proven = {claim.text("rule") for claim, chunk in claims if verified(claim, chunk)}
    looked -= {claim.text("rule") for claim, _ in claims} - proven
    return replace(
        blank,
        looked=tuple(sorted(known.rules[name].id for name in looked)),
        reports=tuple(it for chunk, answer in answered for it in _reports(answer, chunk, known)),
        candidates=merged([earlier.by_model if earlier else [], *by_chunk]),
        summary=summary or (earlier.summary_by_model if earlier else None),
        warnings=tuple(warnings),
    )


def _candidate(lesson: Claim, chunk: Chunk, known: Known) -> Candidate | None:
    evidence, text = verified(lesson, chunk), lesson.text("text").removeprefix("- ")
    if not (text and evidence):
        return None
    named = lesson.text("category").lower()
    category = next(filter(named.startswith, CATEGORIES), None) or category_for(text)
    files = tuple(path for path in dict.fromkeys(lesson.texts("files")) if _is_shown(path, chunk))
    repeats, contradicts = lesson.text("repeats"), lesson.text("contradicts")
    same, opposite = known.waiting.get(repeats), known.waiting.get(contradicts)
    repeated, contradicted = known.rules.get(repeats), known.rules.get(contradicts)
    return Candidate(
        shorten(text, _TEXT_LENGTH),
        category,
        _topic(lesson.text("topic"), category) or coin_topic(text, category, files),
        evidence,
        why=shorten(lesson.text("why"), _WHY_LENGTH) or "proposed by the model",
        origin="model",
        files=files[:_MAX_FILES],
        reword=len(text) > _TEXT_LENGTH,
        # Whatever the model says, a lesson that rests on tool output alone was nobody's words.
        inferred=lesson.flag("inferred") or all(each.role == "tool" for each in evidence),
        repeats=repeated.id if repeated and repeated.entry else "",
        contradicts=contradicted.id if contradicted and contradicted.entry else "",
        stated=repeated.place if repeated and not repeated.entry else "",
        when=lesson.when,
        loosens=lesson.flag("loosens"),
        same_as=same.names + same.same_as if same else (),
        opposes=opposite.names + opposite.same_as if opposite else (),
    )


def _reports(answer: Answer, chunk: Chunk, known: Known) -> Iterator[Report]:
    for claim in answer.reports:
        rule = known.rules.get(claim.text("rule")) if claim.text("rule") in answer.shown else None
        outcome = next(
            (it for it in get_args(Outcome) if it == claim.text("outcome").lower()), None
        )
        evidence = next(iter(verified(claim, chunk)), None)
        # Only the user can overturn a rule, so a tool's output is no proof of that.
        if rule and outcome and evidence and (outcome, evidence.role) != ("overturned", "tool"):
            how = shorten(claim.text("how"), _SENTENCE_LENGTH)
            text = known.as_known(rule, chunk.session) or rule.text
            yield Report(rule.id, text, outcome, evidence, how, claim.text("instead"), claim.when)


def _topic(named: str, category: Category) -> str:
    """Empty if it is of no use. Only the user can make a lesson apply to other projects."""
    parts = map(slug, named.removeprefix("mem:").removesuffix(".md").split("/"))
    name = "/".join(part for part in parts if part not in ("", "global", category))
    with suppress(MemcuratorError):
        if name and not is_redacted(named):
            return recategorised(topic_path(name, category), category)
    return ""


def _is_shown(path: str, chunk: Chunk) -> bool:
    """Whether it is a path inside the project that the session really mentions."""
    if path.startswith(("/", "~", "\\", "(")) or ".." in path or ":" in path:
        return False
    return any(path in passage.text for passage in chunk.passages)


def _summary(answers: Sequence[Answer], blank: Draft) -> Summary | None:
    parts = {}
    for name in PARTS:
        # What an earlier chunk left open was mostly taken up by the next.
        sources = answers[-1:] if name == "open" else answers
        parts[name.capitalize()] = _interleaved([each.parts.get(name, ()) for each in sources])
    if not (text := summary_text(parts).removeprefix("Summary: ")):
        return None
    title = next(filter(None, (each.text("title") for each in answers)), blank.session.title)
    return Summary(shorten(title, TITLE_LENGTH), text, blank.model)


def _interleaved(lists: Sequence[Sequence[str]]) -> list[str]:
    """The sentences that fit, in the session's order. Every chunk's first has first claim."""
    numbered = [[(number, each) for each in sentences] for number, sentences in enumerate(lists)]
    claims = filter(None, chain.from_iterable(zip_longest(*numbered[:1], *numbered[:0:-1])))
    distinct: dict[str, tuple[int, str]] = {}
    for number, sentence in claims:
        distinct.setdefault(wording(sentence), (number, shorten(sentence, _SENTENCE_LENGTH)))
    kept, room = [], _PART_LENGTH
    for number, sentence in distinct.values():
        if (room := room - len(sentence)) >= 0:
            kept.append((number, sentence))
    sentences = [sentence for _, sentence in sorted(kept, key=lambda pair: pair[0])]
    left_out = len(distinct) - len(kept)
    return [*sentences, f"({left_out} more left out)"] if left_out else sentences
