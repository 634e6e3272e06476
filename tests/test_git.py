import pytest

from memcurator.git import Checkout, contents, normalise_remote, output


@pytest.mark.parametrize(
    "address",
    [
        "git@example.com:Team/Shop.git",
        "https://example.com/team/shop",
        "https://me:word@example.com:8443/team/shop.git/",
        "ssh://git@example.com:2222/team/shop.git",
        "git+ssh://example.com/team/shop",
        "example.com:/team/shop",
    ],
)
def test_every_spelling_of_a_remote_is_the_same(address):
    assert normalise_remote(address) == "example.com/team/shop"


def test_origin_is_preferred_and_a_push_address_is_not_the_remote(repo, git):
    assert Checkout(repo).remote == ""
    git(repo, "remote", "add", "fork", "https://example.com/me/shop")
    assert Checkout(repo).remote == "example.com/me/shop"
    git(repo, "config", "remote.origin.pushurl", "https://example.com/push/shop")
    git(repo, "config", "remote.origin.url", "https://example.com/team/shop")
    assert Checkout(repo).remote == "example.com/team/shop"


def test_a_relative_remote_is_resolved(repo, git):
    git(repo, "remote", "add", "origin", "../upstream.git")
    assert Checkout(repo).remote == str(repo.resolve().parent / "upstream")


def test_a_worktree_has_its_own_root_and_the_repositorys_place(repo, git, tmp_path):
    git(repo, "commit", "--allow-empty", "-m", "First")
    git(repo, "worktree", "add", tmp_path / "feature")
    (tmp_path / "feature" / "src").mkdir()
    checkout = Checkout(tmp_path / "feature" / "src")
    assert (checkout.root.name, checkout.place) == ("feature", Checkout(repo).place)


def test_the_worktrees_of_a_bare_repository_share_a_place(repo, git, tmp_path):
    git(repo, "commit", "--allow-empty", "-m", "First")
    git(tmp_path, "clone", "--bare", repo, "bare.git")
    for name in ("one", "two"):
        git(tmp_path / "bare.git", "worktree", "add", tmp_path / name)
    assert Checkout(tmp_path / "one").place == Checkout(tmp_path / "two").place != str(tmp_path)


def test_a_submodule_is_a_checkout_of_its_own(repo, git, tmp_path):
    git(tmp_path, "init", "lib")
    git(tmp_path / "lib", "commit", "--allow-empty", "-m", "First")
    git(repo, "-c", "protocol.file.allow=always", "submodule", "add", tmp_path / "lib")
    checkout = Checkout(repo / "lib")
    assert (checkout.root.name, checkout.place == Checkout(repo).place) == ("lib", False)


@pytest.mark.parametrize("pointer", ["", "gitdir: gone", "\0\0"])
def test_a_broken_git_pointer_leaves_a_plain_folder(tmp_path, pointer):
    (tmp_path / ".git").write_text(pointer)
    checkout = Checkout(tmp_path)
    assert (checkout.git_dir, checkout.place, checkout.remote) == (
        None,
        str(tmp_path.resolve()),
        "",
    )


def test_another_repositorys_git_dir_is_ignored(repo, git, tmp_path, monkeypatch):
    other = tmp_path / "other"
    git(tmp_path, "init", "-q", other)
    for folder in (repo, other):
        git(folder, "commit", "-q", "--allow-empty", "-m", folder.name)
    monkeypatch.setenv("GIT_DIR", str(other / ".git"))
    assert output(repo, "log", "--format=%s") == b"shop\n"


def test_contents_come_in_order_and_a_missing_one_is_empty(repo, git):
    (repo / "a b.md").write_bytes(b"one\ntwo\n")
    (repo / "c.md").write_bytes(b"three")
    git(repo, "add", ".")
    git(repo, "commit", "-q", "-m", "Notes")
    names = ["HEAD:./a b.md", "HEAD:./gone.md", "HEAD:./c.md"]
    assert contents(repo, names) == [b"one\ntwo\n", b"", b"three"]
