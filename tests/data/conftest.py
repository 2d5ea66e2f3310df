import pytest


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """No network, no mirror and an empty cache, with the test's own folder as the current one."""
    monkeypatch.setenv("MCC_OFFLINE", "1")
    monkeypatch.setenv("MCC_CACHE", str(tmp_path / ".cache"))
    monkeypatch.delenv("MCC_DATA", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def write(tmp_path):
    """`write("a/b.csv", text_or_bytes)` makes the file and returns its path."""

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file
