"""What a server is started with."""

from dataclasses import dataclass, field
from ipaddress import ip_address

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
class Settings:
    loading: LoadOptions = field(default_factory=LoadOptions)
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
