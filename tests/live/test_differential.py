"""A short run of the differential tester. `./dev differential` is the long one."""
import pytest

from lab.control_plane import ControlPlane
from lab.differential import Tally, compare
from lab.generator import THEMES


@pytest.fixture(scope="module")
def own_plane(kubernetes):
    with ControlPlane(scheduler=False) as running:
        yield running


@pytest.mark.parametrize("theme", THEMES)
def test_the_twin_agrees_with_the_real_scheduler(plugin, own_plane, theme):
    tally, first = Tally(), 10 * list(THEMES).index(theme)
    seeds = range(first, first + (1 if theme == "large" else 3))
    compare(plugin, own_plane, seeds, tally, {theme, "crowded"} if theme in ("nominated", "resize") else {theme})
    assert not tally.disagreements, str(tally)
    assert len(tally.outcomes) > 1, "the generator should reach different outcomes"
