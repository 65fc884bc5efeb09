"""Every test imports this checkout, draws the same examples on each run, and exits cleanly."""

import importlib.util
import sys

import pytest

import checkout

checkout.expose()

# A real Blender's own Python has no Hypothesis.
if importlib.util.find_spec("hypothesis"):
    from hypothesis import HealthCheck, settings

    settings.register_profile(
        "seeded",
        derandomize=True,
        database=None,
        deadline=None,
        max_examples=40,
        suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
    )
    settings.register_profile("brief", settings.get_profile("seeded"), max_examples=8)
    settings.load_profile("seeded")

STATUS = pytest.StashKey[int]()


@pytest.hookimpl(trylast=True)
def pytest_sessionfinish(session):
    session.config.stash[STATUS] = int(session.exitstatus)


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    if "bpy" in sys.modules and not hasattr(config, "workerinput"):
        checkout.leave(config.stash.get(STATUS, int(pytest.ExitCode.INTERNAL_ERROR)))
