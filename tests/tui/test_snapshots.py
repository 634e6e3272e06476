import pytest

from scripts.screenshots import STILLS, fixed_demo, press


@pytest.mark.parametrize("name", ["review", "review-80x24", "preview", "memory", "audit"])
def test_screen(snap_compare, name):
    size, theme, keys = STILLS[name]
    with fixed_demo(theme) as app:
        assert snap_compare(app, terminal_size=size, run_before=lambda it: press(it, *keys.split()))
