import pytest
from typer.testing import CliRunner

from silstm.cli import build_app


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command in this process, in the test's own folder."""
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, input=None):
        return CliRunner().invoke(build_app(), arguments, input=input, catch_exceptions=False)

    return invoke


@pytest.fixture
def labelled(tmp_path):
    path = tmp_path / "labelled.txt"
    lines = [
        "a\t导航去机场\tnavigation.navigation\t导航去<destination>机场</destination>",
        "a\t取消\tnavigation.cancel_navigation\t取消",
        "",
        "b\t打电话给10086\tphone_call.make_a_phone_call\t打电话给<phone_num>10086</phone_num>",
    ]
    path.write_text("\n".join(lines) + "\n", "utf-8")
    return path
