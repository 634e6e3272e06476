"""One ranked queue from many sessions, in which a lesson that recurs is a single candidate."""

from collections.abc import Sequence
from functools import reduce

from msgspec.structs import replace

from memcurator.extraction.assisted.merging import backed
from memcurator.inbox.offers import is_stated
from memcurator.matching import pairs
from memcurator.model.draft import Candidate
from memcurator.model.progress import Progress
from memcurator.model.topics import rescoped
from memcurator.text import count, wording


def rank(
    ours: Sequence[Candidate],
    elsewhere: Sequence[tuple[str, Candidate]],
    progress: Progress | None = None,
) -> list[Candidate]:
    """Fold and order this project's candidates, which come with the newest session's first.

    `elsewhere` holds other projects' candidates, each with its project. They only suggest that a
    lesson is global: none of their words is carried over.
    """
    groups = _groups([each.text for each in ours] + [each.text for _, each in elsewhere], progress)
    groups = _joined(groups, ours)
    ranked = []
    for group in groups:
        members = [ours[index] for index in group if index < len(ours)]
        projects = {elsewhere[index - len(ours)][0] for index in group if index >= len(ours)}
        if members:
            lesson = _fold(members, len(projects))
            standing = not lesson.weak, is_stated(lesson), lesson.ready, not lesson.overruled_by
            ranked.append((standing, _sessions(members) + len(projects), lesson))
    ranked.sort(key=lambda row: (*row[:2], row[2].score), reverse=True)
    return [lesson for *_, lesson in ranked]


def _groups(texts: list[str], progress: Progress | None) -> list[list[int]]:
    """Indexes of texts that say the same. Each joins a group's first, so groups cannot drift."""
    exact: dict[str, list[int]] = {}
    for index, text in enumerate(texts):
        exact.setdefault(wording(text), []).append(index)
    groups = list(exact.values())
    leader_of: dict[int, int] = {}
    found = pairs([texts[group[0]] for group in groups], progress)
    for first, second in sorted(
        sorted((pair.first, pair.second)) for pair in found if pair.relation == "duplicate"
    ):
        if first not in leader_of and second not in leader_of:
            leader_of[second] = first
            groups[first] += groups[second]
    return [group for index, group in enumerate(groups) if index not in leader_of]


def _joined(groups: list[list[int]], ours: Sequence[Candidate]) -> list[list[int]]:
    """The same, with those joined that a model found to say one thing in other words."""
    index_of = {each.key: index for index, each in enumerate(ours)}
    group_of = {index: group for group in groups for index in group}
    for index, candidate in enumerate(ours):
        for twin in (index_of[key] for key in candidate.same_as if key in index_of):
            group, other = group_of[index], group_of[twin]
            if group is not other:
                group += other
                group_of.update(dict.fromkeys(other, group))
                other.clear()
    return [sorted(group) for group in groups if group]


def _fold(members: list[Candidate], other_projects: int) -> Candidate:
    lesson = reduce(backed, sorted(members, key=_wording_order))
    # It stands if it was said again after whatever overruled it. The newest come first.
    lesson = replace(lesson, overruled_by=members[0].overruled_by)
    if (sessions := _sessions(members)) > 1:
        agents = {quote.session.partition(":")[0] for quote in lesson.evidence}
        whom = f", to {len(agents)} agents" if len(agents) > 1 else ""
        weak = all(each.weak for each in members)  # "run it again" recurs too
        lesson = replace(lesson, weak=weak, why=f"said in {sessions} sessions{whom}")
    if other_projects and not lesson.weak:
        also = f"also said in {count(other_projects, 'other project')}, so suggested as global"
        topic = rescoped(lesson.topic, lesson.category, everywhere=True)
        lesson = replace(lesson, topic=topic, why=f"{lesson.why}; {also}".removeprefix("; "))
    return lesson


def _wording_order(candidate: Candidate) -> tuple[bool, bool, bool, float]:
    return candidate.weak, not candidate.ready, candidate.by != "model", -candidate.score


def _sessions(members: list[Candidate]) -> int:
    """A fork repeats its parent's evidence, which is not the lesson recurring."""
    first_quotes = {each.evidence[0].key: each.evidence[0] for each in members if each.evidence}
    return len({quote.session for quote in first_quotes.values()})
