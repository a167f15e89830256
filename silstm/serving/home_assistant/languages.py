"""Home Assistant's templates in one kind of Chinese, and what the service says in it."""

from dataclasses import replace
from enum import Enum
from importlib.resources import as_file, files
from typing import Any

import home_assistant_intents
import orjson

from silstm.load_options import LoadOptions
from silstm.serving.home_assistant.home import Home

LANGUAGES = ("zh-CN", "zh-TW", "zh-HK")
# By a part of a language tag. The first that fits counts, as in zh-Hant-HK.
_VARIANTS = {"hans": "zh-CN", "hk": "zh-HK", "mo": "zh-HK", "yue": "zh-HK"}
_VARIANTS |= {"tw": "zh-TW", "hant": "zh-TW", "zh": "zh-CN", "cmn": "zh-CN"}


def variant_of(tag: str | None) -> str | None:
    """None for a language that is not Chinese."""
    parts = (tag or "zh").lower().replace("_", "-").split("-")
    if parts[0] not in ("zh", "yue", "cmn"):
        return None
    return next(variant for part, variant in _VARIANTS.items() if part in parts)


class Message(Enum):
    """In simplified and in traditional characters."""

    NOT_UNDERSTOOD = "抱歉，我没有听懂", "抱歉，我沒有聽懂"
    NO_DEVICE = "没有找到这个设备", "沒有找到這個裝置"
    WHICH_ROOM = "请说明是哪个房间", "請說明是哪個房間"
    SAY_ITS_NAME = "为了安全，请说出设备名称和完整的指令", "為了安全，請說出裝置名稱和完整的指令"
    ONE_AT_A_TIME = "这几个操作不能同时进行，请分开说", "這幾個操作不能同時進行，請分開說"
    NOT_UNDONE = "刚才的操作没有撤销", "剛才的操作沒有撤銷"


class Language:
    def __init__(self, variant: str, loading: LoadOptions) -> None:
        """The rules of `loading` come before Home Assistant's."""
        self._is_traditional = variant != "zh-CN"
        with as_file(files(home_assistant_intents) / "data" / f"{variant}.json") as path:
            self.nlu = replace(loading, rules=[*loading.rule_files, path]).load()
            document = orjson.loads(path.read_bytes())
        self._responses: dict[str, dict[str, str]] = document["responses"]["intents"]
        # The model's own intents, such as music.play, mean nothing to Home Assistant.
        self.intents = frozenset(self.nlu.intents).difference(self.nlu.spec.intents)
        self._cover_classes = document["lists"].get("cover_classes", {}).get("values", [])
        self._kinds = sorted(_kinds(document))
        # In the user's own thesauri, a list of one kind of device adds to the names.
        lexicon = self.nlu.catalogue.lexicon
        self.listed_home = Home.of_thesauri(lexicon, self._kinds)
        self.nlu.update_thesauri(add={"name": [e for k in self._kinds for e in lexicon.entries(k)]})

    def learn(self, home: Home) -> None:
        lists = home.thesauri(self._kinds)
        self.nlu.update_thesauri(replace={k: lists[k] for k in lists.keys() & self.nlu.lists})

    def response(self, intent: str, key: str | None) -> str:
        """A template that Home Assistant fills in once it has acted."""
        return self._responses.get(intent, {}).get(key or "default", "")

    def classes_like(self, device_class: object) -> list[str]:
        """The classes that have the same words: 窗簾 is a blind, a curtain or a shutter."""
        words = [value["in"] for value in self._cover_classes if value["out"] == device_class]
        return [value["out"] for value in self._cover_classes if value["in"] in words]

    def say(self, message: Message) -> str:
        return message.value[self._is_traditional]


def _kinds(document: dict[str, Any]) -> set[str]:
    blocks = [block for intent in document["intents"].values() for block in intent["data"]]
    required = [block.get("requires_context", {}).get("domain", []) for block in blocks]
    return {kind for kinds in required for kind in ([kinds] if isinstance(kinds, str) else kinds)}
