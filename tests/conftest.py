import pytest
from hypothesis import HealthCheck, settings

from arowviz.cli.main import main

# No deadline: the first example may have to compile a kernel.
settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def command(capsys):
    """Run `arowviz WORDS` in this process, giving its status, output and errors."""
    return lambda *words: (main(list(map(str, words))), *capsys.readouterr())
