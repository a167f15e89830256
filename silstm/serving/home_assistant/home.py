"""What a home has: the devices that are exposed to Assist, its areas and floors."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from silstm.lexicon import Lexicon
from silstm.types import Entry


class Area(NamedTuple):
    """`names` and `floors` each hold a name and then its aliases."""

    names: tuple[str, ...]
    floors: tuple[str, ...] = ()


class Device(NamedTuple):
    """An entity. `kind` is its domain, such as "light". What is not known is None."""

    id: str
    names: tuple[str, ...]
    kind: str | None = None
    device_class: str | None = None
    area: Area | None = None

    def is_in(self, area: str | None, floor: str | None) -> bool:
        areas, floors = self.area or ((), ())
        return area in (None, *areas) and floor in (None, *floors)


@dataclass(frozen=True)
class Home:
    """`rooms` has the area of each device and satellite that a turn may come from, by its id.

    It is None for a home that was read from thesauri, which may well have more than they list.
    """

    devices: tuple[Device, ...] = ()
    areas: tuple[str, ...] = ()
    floors: tuple[str, ...] = ()
    rooms: Mapping[str, Area] | None = field(default=None, repr=False)

    @classmethod
    def of_thesauri(cls, lexicon: Lexicon, kinds: Iterable[str]) -> Self:
        """From the lists `name`, `area` and `floor`, and one for each kind of device."""

        def values(name: str) -> tuple[str, ...]:
            return tuple(entry.value for entry in lexicon.entries(name))

        devices = [Device(f"{kind}.{n}", (n,), kind) for kind in kinds for n in values(kind)]
        known = {device.names[0] for device in devices}
        devices += [Device(name, (name,)) for name in values("name") if name not in known]
        return cls(tuple(devices), values("area"), values("floor"))

    def thesauri(self, kinds: Iterable[str]) -> dict[str, list[Entry]]:
        """Each alias is a value of its own, since it may tell apart two devices of one name."""
        lists: dict[str, Iterable[str]] = {"area": self.areas}
        lists["name"] = [name for device in self.devices for name in device.names]
        for kind in kinds:
            lists[kind] = [
                n for device in self.devices if device.kind == kind for n in device.names
            ]
        entries = {key: list(map(Entry, dict.fromkeys(names))) for key, names in lists.items()}
        # One syllable is too little to know by its sound, but the floor 二 is said as 二楼.
        entries["floor"] = [
            Entry(name, (f"{name}楼", f"{name}层") if len(name) == 1 else ())
            for name in dict.fromkeys(self.floors)
        ]
        return entries

    def room_of(self, satellite_id: str | None, device_id: str | None) -> Area | None:
        rooms = self.rooms or {}
        return rooms.get(satellite_id or "") or rooms.get(device_id or "")

    def find(
        self, name: str | None, kinds: Collection[str], classes: Collection[str]
    ) -> list[Device]:
        """The devices that Home Assistant may take this for. What is not given rules none out."""
        return [
            device
            for device in self.devices
            if (not kinds or device.kind is None or device.kind in kinds)
            and (not classes or device.device_class in classes)
            and (name is None or name.casefold() in map(str.casefold, device.names))
        ]
