"""The commands that show projects and tie a folder to one."""

import click

from memcurator.cli.common import (
    json_option,
    open_curator,
    print_json,
    project_folder,
    project_option,
    remark,
    say,
)
from memcurator.git import Checkout
from memcurator.home import Home
from memcurator.project import Registry
from memcurator.text import count


@click.group()
@project_option
def project() -> None:
    """List the known projects, or tie this folder to one.

    \b
    Example:
      memcurator project list
    """


@project.command("list")
@project_option
@json_option
def list_projects(as_json: bool) -> None:
    """List the known projects. A star marks this folder's.

    \b
    Example:
      memcurator project list --json
    """
    registry = Registry(Home())
    current = registry.find(Checkout(project_folder()))
    projects = [*registry.projects(), *registry.unlisted()]
    if as_json:
        fields = ("id", "name", "places", "remotes")
        print_json(
            [{f: getattr(p, f) for f in fields} | {"current": p == current} for p in projects]
        )
        return
    for known in projects:
        where = ", ".join([*known.places, *known.remotes]) or "tied to no folder"
        say(f"{'*' if known == current else ' '} {known.id}  {known.name}  {where}")
    if not projects:
        remark("No projects yet.")


@project.command()
@click.argument("wanted", metavar="[PROJECT]", required=False)
@click.option("--new", is_flag=True, help="Give this folder a new, empty project of its own.")
@project_option
def link(wanted: str | None, new: bool) -> None:
    """Tie this folder to a project, given by its id, its name or a folder that it was in.

    Use it after moving a checkout that has no remote. No memory is moved or deleted.

    \b
    Example:
      memcurator project link shop
    """
    from memcurator.store import Store

    if new == (wanted is not None):
        raise click.UsageError("name a PROJECT from `memcurator project list`, or pass --new")
    home, checkout = Home(), Checkout(project_folder())
    registry = Registry(home)
    earlier = registry.find(checkout)
    linked = registry.link(checkout, wanted)
    say(f"{checkout.root} now belongs to {linked.name} ({linked.id}).")
    if earlier and earlier.id != linked.id and Store(home, earlier.id).own.path.exists():
        remark(f"Its earlier memory is kept: `memcurator project link {earlier.id}` goes back.")


@project.command()
@click.argument("wanted", metavar="PROJECT")
@project_option
def copy(wanted: str) -> None:
    """Offer another project's entries for review here. That project is not changed.

    \b
    Example:
      memcurator project copy shop
    """
    from memcurator.sharing.copying import offer_copies

    curator = open_curator()
    other = Registry(curator.home).named(wanted, curator.checkout)
    offered = count(offer_copies(other, curator.store), "entry")
    say(f"Offered {offered} of {other.name} for review; run `memcurator` to decide.")
