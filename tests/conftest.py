import os

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail if any test is skipped")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(autouse=True, scope="session")
def private_folders(tmp_path_factory):
    """Tests never touch the cache or the settings of whoever runs them."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DECOYLENS_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        yield


@pytest.fixture
def register():
    """`api.register`, for the length of one test."""
    from qa_gui import api

    names = []
    yield lambda step: names.append(step.name) or api.register(step)
    for name in reversed(names):
        api.unregister(name)
