import asyncio
import socket

import pytest

from silstm.errors import UsageError
from silstm.serving.home_assistant.home import Area, Device
from silstm.serving.home_assistant.link import follow

STUDY, YARD = Area(("书房",), ("二楼", "楼上")), Area(("院子", "前院"))


@pytest.fixture
def homes(hass):
    """Gives the next home of one `follow`."""
    followed = follow(hass.url + "/", "the-token")

    async def next_home():
        return await asyncio.wait_for(anext(followed), 20)

    with asyncio.Runner() as runner:
        yield lambda: runner.run(next_home())


def test_a_home_has_the_exposed_entities_and_every_speakers_room(homes):
    home = homes()
    assert home.devices == (
        Device("light.desk", ("台灯", "阅读灯"), "light", None, STUDY),
        Device("cover.garage", ("车库 门",), "cover", "garage", YARD),
        Device("switch.legacy", ("鱼缸",), "switch"),
    )
    assert (home.areas, home.floors) == (("书房", "院子", "前院"), ("二楼", "楼上"))
    assert home.room_of("assist_satellite.desk", "hub") == STUDY
    assert home.room_of(None, "hub") == YARD
    assert home.room_of("gone", None) is None


def test_an_entitys_own_name_counts_unless_the_user_removed_it(hass, homes):
    hass.entities["light.desk"]["aliases"] = ["阅读灯"]
    assert homes().devices[0].names == ("阅读灯",)
    hass.entities["cover.garage"]["aliases"] = []  # as in a release that lists only real aliases
    hass.announce("entity_registry_updated")
    assert homes().devices[0].names == ("台灯", "阅读灯")


def test_a_new_state_reads_the_home_again(hass, homes):
    homes()
    hass.exposed.append("switch.private")
    hass.announce("state_changed", old_state=None, new_state={"attributes": {}})
    assert homes().find("保险柜", (), ())


def test_a_lost_connection_is_reported_and_made_again(hass, homes, caplog):
    homes()
    hass.connections[-1].socket.shutdown(socket.SHUT_RDWR)
    hass.exposed.remove("light.desk")
    assert homes() is None
    assert "Cannot reach Home Assistant" in caplog.text
    assert not homes().find("台灯", (), ())


@pytest.mark.parametrize("fault", [{"token": "another"}, {"is_admin": False}])
def test_a_bad_token_names_the_remedy(hass, homes, fault):
    vars(hass).update(fault)
    with pytest.raises(UsageError, match="set HASS_TOKEN"):
        homes()


def test_a_redirect_is_not_followed(hass, homes):
    hass.redirect = hass.url.replace("http", "ws") + "/elsewhere"
    assert homes() is None
    assert hass.paths == ["/api/websocket"]


def test_a_proxy_of_the_environment_is_not_used(hass, homes, monkeypatch):
    monkeypatch.setenv("ws_proxy", hass.url)
    monkeypatch.setenv("no_proxy", "")
    assert homes()
    assert hass.paths == ["/api/websocket"]
