"""What a server is started with."""

from dataclasses import dataclass, field
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from silstm.errors import UsageError
from silstm.load_options import LoadOptions

MEGABYTE = 1 << 20
MAX_BODY_BYTES = 4 * MEGABYTE


def is_loopback(host: str) -> bool:
    """Names are not looked up: another site's name can be made to resolve to this machine."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True, kw_only=True)
class ChatSettings:
    """Of `/v1/chat/completions`."""

    llm: str | None = field(default=None, repr=False)  # a base URL
    model: str | None = None
    api_key: str | None = field(default=None, repr=False)
    log: Path | None = None
    threshold: float = 0.9
    timeout: float = 60  # seconds
    open_requests: int = 2000

    def __post_init__(self) -> None:
        if self.llm is None:
            if self.model or self.log:
                raise UsageError("--llm-model and --llm-log need --llm URL")
        elif not _is_base_url(self.llm):
            raise UsageError(
                "--llm takes an API's base URL, such as http://127.0.0.1:11434/v1, without "
                "/chat/completions and without a password; put its key in LLM_API_KEY"
            )
        elif self.api_key and not (self.api_key.isascii() and self.api_key.isprintable()):
            raise UsageError("LLM_API_KEY has a character that no key has; copy it again")


def _is_base_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        is_server = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return is_server and "@" not in parts.netloc and "/chat/completions" not in parts.path


@dataclass(frozen=True, kw_only=True)
class Settings:
    loading: LoadOptions = field(default_factory=LoadOptions)
    chat: ChatSettings = field(default_factory=ChatSettings)
    # Below it, Rasa's route gives `nlu_fallback`: the intent is likelier wrong than right.
    fallback_threshold: float = 0.5
    host: str = "127.0.0.1"
    port: int = 8000
    workers: int = 1
    redis: str | None = field(default=None, repr=False)
    token: str | None = field(default=None, repr=False)
    allowed_hosts: tuple[str, ...] = ()
    session_ttl: int = 1800  # seconds
    session_memory: int = 512  # megabytes

    @property
    def store_bytes(self) -> int:
        """The half of `session_memory` that holds sessions and their lists."""
        return self.session_memory * MEGABYTE // 2

    @property
    def index_bytes(self) -> int:
        """The rest, for the indexes of the lists that were used last."""
        return self.session_memory * MEGABYTE - self.store_bytes

    def __post_init__(self) -> None:
        if self.workers > 1 and not self.redis:
            raise UsageError(
                "several workers would each keep their own sessions and lose context; "
                "add --redis URL, or use one worker"
            )
        if not is_loopback(self.host) and not self.token:
            raise UsageError(
                f"--host {self.host!r} is open to other machines and needs a token; "
                "set SILSTM_TOKEN to a long random string, or listen on 127.0.0.1"
            )


@dataclass(frozen=True, kw_only=True)
class WyomingSettings:
    """Of the intent service for Home Assistant."""

    port: int
    host: str = Settings.host
    loading: LoadOptions = field(default_factory=LoadOptions)
    # A short template with one homophone has about 0.8, and no LLM takes what is refused.
    threshold: float = 0.75
    home_assistant: str = ""  # its URL
    token: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        if self.home_assistant and not _is_base_url(self.home_assistant):
            raise UsageError(
                "--home-assistant takes an address such as http://127.0.0.1:8123, without a "
                "password; put an access token in HASS_TOKEN"
            )
        if self.home_assistant and not self.token:
            raise UsageError(
                "--home-assistant needs a token; set HASS_TOKEN to a long-lived access token from "
                "an administrator's profile"
            )
