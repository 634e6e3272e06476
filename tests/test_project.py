import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from memcurator.belonging import project_id
from memcurator.curator import Curator
from memcurator.errors import MemcuratorError
from memcurator.git import Checkout, output
from memcurator.project import Registry
from memcurator.review.queue import Queue


@pytest.fixture
def id_of(home):
    return lambda folder: Registry(home).open(Checkout(folder)).id


@pytest.fixture
def clone(tmp_path, git):
    def make(name, remote=""):
        git(tmp_path, "init", name)
        if remote:
            git(tmp_path / name, "remote", "add", "origin", remote)
        return tmp_path / name

    return make


def test_subfolders_worktrees_and_links_are_one_project(repo, git, tmp_path, id_of):
    git(repo, "commit", "--allow-empty", "-m", "First")
    git(repo, "worktree", "add", tmp_path / "feature")
    (repo / "src").mkdir()
    (tmp_path / "link").symlink_to(repo)
    assert len(set(map(id_of, (repo, repo / "src", tmp_path / "feature", tmp_path / "link")))) == 1


def test_a_moved_or_recloned_checkout_is_found_by_its_remote(clone, tmp_path, id_of):
    first = clone("one", "git@example.com:team/shop.git")
    id = id_of(first)
    assert id_of(first.rename(tmp_path / "moved")) == id
    assert id_of(clone("two", "https://example.com/team/shop")) == id


def test_a_shared_name_or_history_is_not_enough(repo, git, tmp_path, id_of):
    git(repo, "commit", "--allow-empty", "-m", "First")
    copy = shutil.copytree(repo, tmp_path / "elsewhere" / "shop")
    assert id_of(copy) != id_of(repo)


def test_a_repository_keeps_its_project_when_its_remote_changes(clone, git, id_of):
    folder = clone("shop")
    id = id_of(folder)
    git(folder, "remote", "add", "origin", "https://example.com/team/shop")
    assert id_of(folder) == id
    git(folder, "remote", "set-url", "origin", "https://example.com/team/store")
    assert id_of(folder) == id == id_of(clone("again", "https://example.com/team/store"))


def test_a_clone_of_something_else_at_the_same_path_starts_afresh(clone, id_of):
    folder = clone("work", "https://example.com/team/shop")
    os.utime(folder / ".git" / "description", (1, 1))
    shop = id_of(folder)
    shutil.rmtree(folder)
    blog = id_of(clone("work", "https://example.com/team/blog"))
    assert blog not in (shop, "")
    assert id_of(folder) == blog
    assert id_of(clone("shop", "https://example.com/team/shop")) == shop


def test_first_uses_at_once_agree_on_one_project(repo, id_of):
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(id_of, [repo] * 8))) == 1


def test_link_takes_a_forks_clones_along(clone, home, id_of):
    shop = clone("shop", "https://example.com/team/shop")
    fork = clone("fork", "https://example.com/me/shop")
    assert id_of(shop) != id_of(fork)
    Registry(home).link(Checkout(fork), str(shop))
    assert id_of(shop) == id_of(fork) == id_of(clone("again", "https://example.com/me/shop"))


def test_link_refuses_a_name_that_is_unknown_or_shared(clone, home, id_of):
    id_of(clone("a/shop")), id_of(clone("b/shop"))
    for name, reason in (("blog", "no project"), ("shop", "several projects")):
        with pytest.raises(MemcuratorError, match=reason):
            Registry(home).link(Checkout(clone("c")), name)


@pytest.mark.parametrize("remote", ["", "https://example.com/team/shop"])
def test_a_new_repository_at_the_same_path_starts_afresh(clone, id_of, remote):
    folder = clone("work", remote)
    os.utime(folder / ".git" / "description", (1, 1))
    first = id_of(folder)
    shutil.rmtree(folder)
    assert id_of(clone("work")) != first


def test_an_archive_that_rounds_times_down_gives_the_same_repository_back(clone, id_of):
    folder = clone("shop")
    os.utime(folder / ".git" / "description", (5.7, 5.7))
    id = id_of(folder)
    os.utime(folder / ".git" / "description", (5, 5))
    assert id_of(folder) == id


@pytest.mark.parametrize("change", [("set-url", "origin", "git@host:me/a"), ("remove", "origin")])
def test_a_templates_next_clone_is_not_the_project_that_the_last_became(clone, git, id_of, change):
    first = clone("shop", "https://example.com/starter")
    id = id_of(first)
    git(first, "remote", *change)
    assert id_of(first) == id != id_of(clone("blog", "https://example.com/starter"))


def test_a_worktree_keeps_its_project_while_the_main_checkout_moves(repo, git, tmp_path, cli):
    git(repo, "remote", "add", "origin", "git@example.com:team/shop.git")
    git(repo, "commit", "--allow-empty", "-m", "First")
    git(repo, "worktree", "add", feature := tmp_path / "feature")
    cli("add", "Prices are whole cents", "--category", "invariant")
    moved = repo.rename(tmp_path / "moved")
    added = cli("add", "Dates are in UTC", "--category", "invariant", "--project", feature)
    assert "git worktree repair" in added.stderr
    git(moved, "worktree", "repair")
    assert len(cli("list", "--project", feature).stdout.splitlines()) == 2


def test_a_lost_worktree_founds_no_project(repo, git, tmp_path, id_of):
    git(repo, "commit", "--allow-empty", "-m", "First")
    git(repo, "worktree", "add", tmp_path / "feature")
    repo.rename(tmp_path / "moved")
    with pytest.raises(MemcuratorError, match="git worktree repair"):
        id_of(tmp_path / "feature")


STARTER = "https://example.com/starter"


@pytest.fixture
def seen_by_hooks(home):
    return lambda folder: project_id(home, Checkout(folder))


@pytest.mark.parametrize("moving", [("shop", "blog"), ("blog", "shop"), ("shop",), ("blog",)])
def test_copies_of_a_template_part_and_the_first_keeps_the_store(
    clone, git, id_of, seen_by_hooks, moving
):
    folders = {name: clone(name, STARTER) for name in ("shop", "blog")}
    id = id_of(folders["shop"])
    assert id_of(folders["blog"]) == id
    for name in moving:
        git(folders[name], "remote", "set-url", "origin", f"https://example.com/{name}")
    assert (seen_by_hooks(folders["shop"]), seen_by_hooks(folders["blog"])) == (id, "")
    assert id_of(folders["blog"]) == seen_by_hooks(folders["blog"]) != id == id_of(folders["shop"])
    assert id_of(clone("again", Checkout(folders["blog"]).remote)) == id_of(folders["blog"])


def test_a_fork_stays_with_its_upstream_and_so_do_its_clones(clone, git, id_of):
    shop, fork = clone("shop", STARTER), clone("fork", STARTER)
    id = id_of(shop)
    id_of(fork)
    git(fork, "remote", "rename", "origin", "upstream")
    git(fork, "remote", "add", "origin", "https://example.com/me/shop")
    assert id_of(fork) == id_of(clone("again", "https://example.com/me/shop")) == id


def test_the_parted_checkout_is_told_once_and_can_copy_or_link(clone, git, cli, id_of):
    shop, blog = clone("shop-1", STARTER), clone("blog", STARTER)
    cli("add", "Prices are whole cents", "--category", "invariant", "--pin", "--project", shop)
    assert "cents" in cli("list", "--project", blog).stdout
    git(blog, "remote", "set-url", "origin", "https://example.com/blog")
    first, second = (cli("list", "--project", blog) for _ in range(2))
    assert f"project copy {id_of(shop)}" in first.stderr
    assert "project copy" not in second.stderr and "cents" not in first.stdout

    assert "Offered 1 entry" in cli("project", "copy", "shop-1", "--project", blog).stdout
    (offer,) = Queue(Curator(blog).store).kept()
    assert (offer.text, offer.changes[0].pinned) == ("Prices are whole cents", True)
    assert Curator(blog).entries() == []

    cli("project", "link", "shop-1", "--project", blog)
    assert id_of(blog) == id_of(shop)


def test_a_dotfiles_repository_holds_no_other_folder(user_home, git, cli, id_of, seen_by_hooks):
    git(user_home, "init")
    cli("add", "The prompt is green", "--category", "module", "--project", user_home)
    first, second = user_home / "client-a", user_home / "client-b"
    first.mkdir(), second.mkdir()
    assert seen_by_hooks(first) == "" and not output(first, "rev-parse", "--git-dir")
    assert f"project link {id_of(user_home)}" in cli("list", "--project", first).stderr
    assert len({id_of(first), id_of(second), id_of(user_home)}) == 3
