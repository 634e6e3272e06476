"""The process that the session-end hook starts. It is no command, since only that hook runs it."""

from memcurator.curator import Curator
from memcurator.home import Home
from memcurator.inbox.background import work_through_queue


def main() -> None:
    work_through_queue(Home(), lambda folder: Curator(folder).inbox())


if __name__ == "__main__":
    main()
