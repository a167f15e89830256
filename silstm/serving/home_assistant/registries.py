"""Reading a home from the registries of Home Assistant's WebSocket API."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any

from silstm.serving.home_assistant.home import Area, Device, Home

Record = Mapping[str, Any]
Ask = Callable[[Record], Awaitable[Any]]  # sends a command, and gives its result


async def read_home(ask: Ask) -> Home:
    async def listed(registry: str, key: str) -> dict[str, Record]:
        return {row[key]: row for row in await ask({"type": f"config/{registry}_registry/list"})}

    floors = {key: _names(row) for key, row in (await listed("floor", "floor_id")).items()}
    areas = {
        key: Area(_names(row), floors.get(row.get("floor_id", ""), ()))
        for key, row in (await listed("area", "area_id")).items()
    }
    hardware, entities = await listed("device", "id"), await listed("entity", "entity_id")
    rooms: dict[str, Area] = {}
    # An entity with no area of its own is in its device's, and a device in its parent's.
    for records, owner in ((hardware, "parent_device_id"), (entities, "device_id")):
        rooms |= {k: areas[r["area_id"]] for k, r in records.items() if r.get("area_id") in areas}
        rooms = {k: rooms[r[owner]] for k, r in records.items() if r.get(owner) in rooms} | rooms

    exposed = (await ask({"type": "homeassistant/expose_entity/list"}))["exposed_entities"]
    states = {
        state["entity_id"]: state["attributes"]
        for state in await ask({"type": "get_states"})
        if exposed.get(state["entity_id"], {}).get("conversation")
    }
    # Only this command gives aliases. An entity outside the registry has no entry.
    found = await ask({"type": "config/entity_registry/get_entries", "entity_ids": list(states)})
    entries = {key: found.get(key) or {} for key in states}
    # Recent releases list an entity's own name as the alias None, which the user may remove.
    lists_own_name = any(None in entry.get("aliases", ()) for entry in entries.values())
    devices = []
    for key, entry in entries.items():
        own = _own_name(entry, hardware) or states[key].get("friendly_name")
        aliases = entry.get("aliases", [])
        aliases = aliases if entry and lists_own_name else [None, *aliases]
        names = _cleaned(own if alias is None else alias for alias in aliases)
        device_class = entry.get("device_class") or states[key].get("device_class")
        devices.append(Device(key, names, key.partition(".")[0], device_class, rooms.get(key)))
    return Home(
        tuple(devices),
        tuple(name for area in areas.values() for name in area.names),
        tuple(name for names in floors.values() for name in names),
        rooms,
    )


def _own_name(entry: Record, hardware: Mapping[str, Record]) -> str:
    """The name that Assist puts together, or nothing in a release that uses the friendly name."""
    if "next_name_part" not in entry:
        return ""
    parts, record = [entry.get("name") or entry.get("original_name")], entry
    for owner in ("device", "parent_device"):
        if record.get("next_name_part") == owner:
            record = hardware.get(record[f"{owner}_id"], {})
            parts.insert(0, record.get("name_by_user") or record.get("name"))
    return " ".join(filter(None, parts))


def _names(record: Record) -> tuple[str, ...]:
    return _cleaned([record["name"], *record.get("aliases", ())])


def _cleaned(names: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(name.strip() for name in names if name and name.strip())
