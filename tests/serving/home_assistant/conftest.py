"""A stand-in for Home Assistant's WebSocket API, on loopback."""

import json
import threading
from contextlib import suppress

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve


class StandIn:
    token = "the-token"

    def __init__(self):
        self.connections, self.redirect, self.paths, self.is_admin = [], None, [], True
        self.entities = {
            "light.desk": {"name": "台灯", "aliases": [None, "阅读灯"], "area_id": "study"},
            "cover.garage": {"name": "门", "device_id": "motor", "next_name_part": "device"},
            "switch.private": {"name": "保险柜"},
            "assist_satellite.desk": {"name": "音箱", "device_id": "speaker"},
        }
        self.exposed = ["light.desk", "cover.garage", "switch.legacy"]

    def results(self):
        entries = {
            key: {"entity_id": key, "aliases": [None]} | entry
            for key, entry in self.entities.items()
        }
        attributes = {key: {"friendly_name": entry["name"]} for key, entry in entries.items()}
        attributes["cover.garage"]["device_class"] = "garage"
        attributes["switch.legacy"] = {"friendly_name": "鱼缸"}
        return {
            "config/floor_registry/list": [{"floor_id": "up", "name": "二楼", "aliases": ["楼上"]}],
            "config/area_registry/list": [
                {"area_id": "study", "name": "书房", "aliases": [], "floor_id": "up"},
                {"area_id": "yard", "name": "院子", "aliases": ["前院"], "floor_id": None},
            ],
            "config/device_registry/list": [
                {"id": "motor", "name": "车库", "area_id": None, "parent_device_id": "hub"},
                {"id": "hub", "name": "网关", "area_id": "yard"},
                {"id": "speaker", "name": "音箱", "area_id": "study"},
            ],
            "config/entity_registry/list": list(entries.values()),
            "config/entity_registry/get_entries": entries | {"switch.legacy": None},
            "homeassistant/expose_entity/list": {
                "exposed_entities": {key: {"conversation": True} for key in self.exposed}
            },
            "get_states": [{"entity_id": k, "attributes": v} for k, v in attributes.items()],
            "subscribe_events": None,
        }

    def announce(self, event_type, **data):
        event = {"type": "event", "id": 1, "event": {"event_type": event_type, "data": data}}
        self.connections[-1].send(json.dumps(event))

    def greet(self, connection, request):
        self.paths.append(request.path)
        if self.redirect:
            response = connection.respond(302, "")
            response.headers["Location"] = self.redirect
            return response
        return None

    def converse(self, connection):
        with suppress(ConnectionClosed):
            connection.send(json.dumps({"type": "auth_required"}))
            is_right = json.loads(connection.recv())["access_token"] == self.token
            connection.send(json.dumps({"type": "auth_ok" if is_right else "auth_invalid"}))
            self.connections.append(connection)
            for command in map(json.loads, connection):
                answer = {"success": True, "result": self.results()[command["type"]]}
                if "expose" in command["type"] and not self.is_admin:
                    answer = {"success": False, "error": {"code": "unauthorized"}}
                connection.send(json.dumps({"id": command["id"], "type": "result"} | answer))


@pytest.fixture
def hass():
    stand_in = StandIn()
    with serve(stand_in.converse, "127.0.0.1", 0, process_request=stand_in.greet) as server:
        stand_in.url = f"http://127.0.0.1:{server.socket.getsockname()[1]}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield stand_in
