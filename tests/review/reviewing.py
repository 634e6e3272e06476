"""Reviews as the app opens and writes them, each through a curator of its own."""

from pathlib import Path

from memcurator import transcripts
from memcurator.curator import Curator
from memcurator.inbox import piles
from memcurator.review import amending


def of_file(path):
    curator = Curator(Path.cwd())
    return curator.review(piles.of_transcript(curator.inbox(), transcripts.read(path)))


def best(folder):
    curator = Curator(folder)
    curator.inbox().refresh()
    return curator.review(curator.best(lambda done, total: None))


def row(review, text):
    return next(each for each in review.rows.values() if each.text == text)


def marks(review, text):
    return [each.mark for each in review.cautions(row(review, text))]


def shown(review):
    return [amending.headline(each) for each in review.shown()]


def approve(review, *texts):
    for text in texts:
        review.approve(row(review, text))


def preview(review, dismiss=False):
    """Returns what the enter key then does."""
    curator = Curator(Path.cwd())
    review.refresh()
    dismissed = review.undecided_lessons() if dismiss else []
    batch = curator.preview(review.pile.origin, dismissed)
    decided = [*curator.staged.decided, *dismissed]
    return lambda: curator.write(decided, batch)


def write(review, dismiss=False):
    preview(review, dismiss)()
    review.refresh()
    return review.staged.stored
