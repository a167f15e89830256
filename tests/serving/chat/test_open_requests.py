import asyncio
import subprocess
import sys

import pytest
from fastapi import HTTPException

from silstm.serving.chat.open_requests import OpenRequests
from silstm.serving.metrics import Metrics
from silstm.serving.settings import MEGABYTE


def test_large_requests_are_bounded_by_their_bytes_and_their_memory_is_returned(monkeypatch):
    requests, returned = OpenRequests(100, Metrics().llm_requests), asyncio.Event()
    monkeypatch.setattr("silstm.serving.chat.open_requests._SETTLING", 0)
    monkeypatch.setattr("silstm.serving.chat.open_requests._return_memory", returned.set)

    async def use():
        with requests.admit(300 * MEGABYTE):
            with pytest.raises(HTTPException, match="503"), requests.admit(300 * MEGABYTE):
                pass
            with requests.admit(MEGABYTE):
                pass
        await asyncio.wait_for(returned.wait(), 60)

    asyncio.run(use())


@pytest.mark.slow
def test_a_low_limit_on_open_files_is_raised_and_then_shared_with_local_answers():
    program = (
        "import resource; from silstm.serving.chat.open_requests import OpenRequests;"
        "resource.setrlimit(resource.RLIMIT_NOFILE, (100, 400)); OpenRequests(2000, None)"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "Only 100 requests" in result.stderr
