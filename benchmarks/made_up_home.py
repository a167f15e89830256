"""A real Home Assistant with made-up devices, on loopback. `real_home_assistant.py` starts it.

It runs under Home Assistant's own Python, and imports nothing of silstm. Its arguments are an empty
folder, its port and the Wyoming service's port. It prints one line of JSON with a token and its
version, waits for a line on standard input, adds the Wyoming service, and prints the ids of its
agent and of a speaker in the bedroom.
"""

import asyncio
import json
import sys
from datetime import timedelta
from unittest.mock import patch

from homeassistant import auth, bootstrap, config_entries, core, loader
from homeassistant.components.homeassistant.exposed_entities import async_expose_entity
from homeassistant.const import __version__
from homeassistant.core_config import async_process_ha_core_config
from homeassistant.helpers import area_registry, device_registry, entity_registry
from homeassistant.setup import async_setup_component

# The id, name, area and device class. Each keeps its state in an input_boolean.
DEVICES = [
    ("light.desk", "台灯", "书房", None),
    ("light.pendant", "吊灯", "客厅", None),
    ("light.bedside", "床头灯", "卧室", None),
    ("switch.humidifier", "加湿器", "卧室", None),
    ("cover.curtain", "纱帘", "客厅", "curtain"),
    ("cover.garage", "车库门", "车库", "garage"),
    ("lock.front", "前门", "客厅", None),
]


def template(key: str, name: str, device_class: str | None) -> dict:
    kind, helper = key.split(".")
    target = {"entity_id": f"input_boolean.{helper}"}
    on, off = ({"action": f"input_boolean.turn_{way}", "target": target} for way in ("on", "off"))
    actions = {"lock": ("lock", "unlock"), "cover": ("open_cover", "close_cover")}
    entity = dict(zip(actions.get(kind, ("turn_on", "turn_off")), (on, off), strict=True))
    entity |= {"name": name, "unique_id": key, "default_entity_id": key}
    entity["state"] = f"{{{{ is_state('input_boolean.{helper}', 'on') }}}}"
    return {kind: [entity | {"device_class": device_class} if device_class else entity]}


def keep_to_loopback(event: str, arguments: tuple) -> None:
    if event in ("socket.connect", "socket.bind", "socket.sendto"):
        address = arguments[1]
        if isinstance(address, tuple) and address[0] != "127.0.0.1":
            raise PermissionError(f"{event} to {address} leaves loopback")


async def start(folder: str, port: int) -> core.HomeAssistant:
    """Only what is listed is set up: none of the usual discovery, analytics or updates."""
    config = {
        "homeassistant": {},
        "http": {"server_host": ["127.0.0.1"], "server_port": port},
        "websocket_api": {},
        "config": {},
        "input_boolean": {
            key.split(".")[1]: {"initial": key.startswith("lock")} for key, *_ in DEVICES
        },
        "template": [template(key, name, kind) for key, name, _, kind in DEVICES],
        "conversation": {},
    }
    hass = core.HomeAssistant(folder)
    hass.config.skip_pip = True
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, config)
    await loader.async_get_custom_components(hass)
    await bootstrap.async_load_base_functionality(hass)
    await async_process_ha_core_config(hass, {"language": "zh-Hans"})
    for name in config:
        if not await async_setup_component(hass, name, config):
            sys.exit(f"Home Assistant could not set up {name}")
    await hass.async_start()
    await hass.async_block_till_done()
    areas, entities = area_registry.async_get(hass), entity_registry.async_get(hass)
    for key, _, area, _ in DEVICES:
        entities.async_update_entity(key, area_id=areas.async_get_or_create(area).id)
        async_expose_entity(hass, "conversation", key, True)
    return hass


async def main(folder: str, port: int, wyoming_port: int) -> None:
    hass = await start(folder, port)
    user = await hass.auth.async_create_user("owner", group_ids=[auth.const.GROUP_ID_ADMIN])
    refresh = await hass.auth.async_create_refresh_token(
        user,
        client_name="silstm",
        token_type=auth.models.TOKEN_TYPE_LONG_LIVED_ACCESS_TOKEN,
        access_token_expiration=timedelta(hours=1),
    )
    token = hass.auth.async_create_access_token(refresh)
    print(json.dumps({"token": token, "version": __version__}), flush=True)

    await asyncio.to_thread(sys.stdin.readline)
    flow = await hass.config_entries.flow.async_init("wyoming", context={"source": "user"})
    address = {"host": "127.0.0.1", "port": wyoming_port}
    entry = (await hass.config_entries.flow.async_configure(flow["flow_id"], address))["result"]
    await hass.async_block_till_done()
    entities = entity_registry.async_get(hass)
    (agent,) = entity_registry.async_entries_for_config_entry(entities, entry.entry_id)
    devices = device_registry.async_get(hass)
    speaker = devices.async_get_or_create(
        config_entry_id=entry.entry_id, identifiers={("wyoming", "speaker")}, name="音箱"
    )
    bedroom = area_registry.async_get(hass).async_get_or_create("卧室")
    devices.async_update_device(speaker.id, area_id=bedroom.id)
    print(json.dumps({"agent": agent.entity_id, "speaker": speaker.id}), flush=True)

    await asyncio.to_thread(sys.stdin.read)
    await hass.async_stop()


if __name__ == "__main__":
    sys.addaudithook(keep_to_loopback)
    # It would find its own address by opening a socket towards the internet.
    own_address = "homeassistant.components.network.util.async_get_source_ip"
    with patch(own_address, lambda target: "127.0.0.1"):
        asyncio.run(main(sys.argv[1], *map(int, sys.argv[2:])))
