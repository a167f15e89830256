"""Prometheus metrics. Every label comes from the server or the model, never from a request."""

import os
from collections.abc import Callable
from functools import cache
from typing import Literal

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.multiprocess import MultiProcessCollector

from silstm.types import Turn

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"  # where several workers add up their counts

# Of a chat completion: who answered it, or why nobody did.
Outcome = Literal["local", "llm", "unanswered", "failed", "refused", "abandoned"]

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.02, 0.05, 0.1, 0.5, 2.5, 10)


class Metrics:
    def __init__(self) -> None:
        registry = self._registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        seconds = Histogram(
            "silstm_request_seconds",
            "Time to answer an HTTP request",
            ["route", "status"],
            buckets=_BUCKETS,
            registry=registry,
        )
        turns = Counter("silstm_turns", "Final single turns", ["intent"], registry=registry)
        self.reloads = Counter("silstm_reloads", "Reloads", ["outcome"], registry=registry)
        self.expired = Counter(
            "silstm_sessions_expired", "Sessions that expired in this process", registry=registry
        )
        self.refused = Counter(
            "silstm_sessions_refused", "Turns refused by a full store", registry=registry
        )
        chats = Counter("silstm_chats", "Chat completions", ["last", "outcome"], registry=registry)
        self.llm_requests = Gauge(
            "silstm_llm_requests",
            "Requests open at the LLM",
            registry=registry,
            multiprocess_mode="livesum",
        )
        # Finding a labelled series costs more than counting in it.
        self._seconds, self._turns = cache(seconds.labels), cache(turns.labels)
        self._chats = cache(chats.labels)

    def watch_store(self, sessions: Callable[[], int], size: Callable[[], int]) -> None:
        for name, description, value in [
            ("silstm_sessions", "Sessions in this process", sessions),
            ("silstm_session_bytes", "What they and their lists take", size),
        ]:
            Gauge(name, description, registry=self._registry).set_function(value)

    def time_request(self, route: str, status: int, seconds: float) -> None:
        self._seconds(route, status).observe(seconds)

    def count_turn(self, turn: Turn) -> None:
        self._turns(turn.intent or "").inc()

    def count_chat(self, is_turn: bool, outcome: Outcome) -> None:
        """Only a turn, which ends with the user's message, could have been answered locally."""
        self._chats("user" if is_turn else "other", outcome).inc()

    def render(self) -> bytes:
        if SHARED_FOLDER not in os.environ:
            return generate_latest(self._registry)
        everyone = CollectorRegistry()
        MultiProcessCollector(everyone)  # type: ignore[no-untyped-call]
        return generate_latest(everyone)
