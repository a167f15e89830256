import pytest


@pytest.fixture
def save(tmp_path):
    """Write a file under the test's folder and return its path."""

    def write(name, text, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    return write
