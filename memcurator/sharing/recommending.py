"""Which target reaches the agents that work on this project."""

from pathlib import Path

from memcurator.files import read_text, real
from memcurator.known_agents import AGENTS
from memcurator.rulefiles.loading import is_in_use, loaded_files
from memcurator.sharing.exports.targets import TARGETS
from memcurator.sharing.places import Places


def recommended(places: Places) -> str:
    """The export that the project has, if an agent loads it; else the one that reaches most.

    The agents that the repository has files for count before those that this user has.
    """
    signs = ((name, places.root / sign) for name, agent in AGENTS.items() for sign in agent.signs)
    teams = {name for name, sign in signs if sign.exists()}
    users = {name for name, agent in AGENTS.items() if agent.folder.is_dir()}

    def merit(target: str) -> tuple[bool, int, int]:
        reached = readers(places.root, target)
        is_there = bool(reached) and places.destination_for(target).is_in_use
        return is_there, len(reached & teams), len(reached & users)

    return max((name for name, target in TARGETS.items() if target.agents), key=merit)


def advice(places: Places, target: str) -> list[str]:
    """Who loads the target, and how to reach each agent of the project that does not."""
    agents = {name for name in AGENTS if is_in_use(name, places.root)}
    reached = readers(places.root, target)
    labels = [
        agent.label for name, agent in AGENTS.items() if name in reached & (agents or reached)
    ]
    said = [f"Chose {target}, which is loaded by {', '.join(labels)}."] if labels else []
    # Of the agents that the target is meant for, export itself warns.
    for name in sorted(agents - reached - TARGETS[target].agents.keys()):
        if others := [each for each in TARGETS if name in readers(places.root, each)]:
            said.append(f"{AGENTS[name].label} does not load it: export --to {others[0]} as well.")
    return said


def readers(root: Path, target: str) -> set[str]:
    """The agents that would load the target's file at the start, once it is written."""
    destination = TARGETS[target].destination(root)
    if destination.per_topic:
        return set()
    path = real(destination.path)
    pending = {path: (read_text(path) if path.is_file() else destination.preamble) + "- A rule\n"}
    return {
        agent
        for agent in AGENTS
        for file in loaded_files(agent, root, pending=pending)
        if file.at_start and real(file.path) == path
    }
