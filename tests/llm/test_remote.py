import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from fake_endpoint import create_completion, create_failure

from medaug.core.errors import InputError
from medaug.llm.exchange import Reply


def test_a_cut_off_reply_is_requested_again_and_no_other(send_prompts, endpoint):
    endpoint.respond = lambda prompt, earlier_count: (
        create_completion("half", "length") if prompt in "37" and not earlier_count else create_completion("whole")
    )
    assert [reply.outcome for reply in send_prompts(range(10))].count("cut off") == 2
    assert send_prompts(range(11)) == [Reply("whole", "complete")] * 11
    assert sorted(endpoint.list_prompts()[10:]) == ["10", "3", "7"]


def test_only_complete_and_refused_replies_are_cached(send_prompts, endpoint):
    responses = {
        "a": create_completion(None, refusal="No."),
        "b": create_completion(None, "content_filter"),
        "c": (200, {"oops": 1}, {}),
        "d": (200, b"<html>", {"content-type": "text/html"}),
        "e": create_completion(None),
        "f": create_completion("half", "abort"),
        "g": create_completion([{"type": "text", "text": "<think>Hm.</think>Yes."}]),
    }
    endpoint.respond = lambda prompt, _: responses[prompt]
    replies = send_prompts(responses)
    assert [reply.outcome for reply in replies] == ["refused"] * 2 + ["failed"] * 4 + ["complete"]
    assert send_prompts(responses) == replies and replies[-1].text == "Yes."
    assert sorted(endpoint.list_prompts()[7:]) == list("cdef")


@pytest.mark.slow
def test_transient_errors_lose_no_other_row(send_prompts, endpoint):
    def respond(prompt, earlier_count):
        if prompt == "limited" and not earlier_count:
            return 429, {"error": {"type": "rate_limit"}}, {"retry-after": "1"}
        time.sleep(1 if prompt == "slow" and not earlier_count else 0)
        return create_failure(500) if prompt == "broken" else create_completion("fine")

    endpoint.respond = respond
    replies = send_prompts(["plain", "limited", "slow", "broken"], timeout=0.5, retries=2)
    assert [reply.outcome for reply in replies] == ["complete"] * 3 + ["failed"]
    first_time, second_time = (
        request["_time"] for request in endpoint.requests if request["messages"][1]["content"] == "limited"
    )
    assert second_time - first_time >= 0.99 and endpoint.list_prompts().count("broken") == 3


def test_an_endpoint_that_only_fails_stops_the_job(send_prompts, endpoint):
    endpoint.respond = lambda *_: (time.sleep(0.01), create_failure(400))[1]
    with pytest.raises(InputError, match="in a row.*it broke"):
        send_prompts(range(500), batch_size=2)
    assert len(endpoint.requests) < 100


def test_requests_overlap_and_parallel_jobs_send_each_once(send_prompts, endpoint):
    open_prompts, open_counts = set(), []

    def respond(prompt, _):
        open_prompts.add(prompt)
        time.sleep(0.1)
        open_counts.append(len(open_prompts))
        open_prompts.discard(prompt)
        return create_completion("fine")

    endpoint.respond = respond
    with ThreadPoolExecutor() as jobs:
        list(jobs.map(lambda _: send_prompts(range(12), batch_size=4), range(2)))
    assert len(endpoint.requests) == 12 and max(open_counts) > 1


@pytest.mark.slow
def test_a_killed_job_loses_no_reply(send_prompts, endpoint, tmp_path):
    program = f"""
from pathlib import Path
from medaug.llm.client import *
from medaug.llm.exchange import Message
requests = [Request((Message("system", "Be brief."), Message("user", str(n))), 0) for n in range(9)]
complete_requests(LlmSettings(model="m", base_url={endpoint.url!r}, batch_size=1), requests, Path({str(tmp_path)!r}))
"""

    def respond(prompt, earlier_count):
        if prompt == "5" and not earlier_count:
            job.kill()
        return create_completion("fine")

    endpoint.respond = respond
    job = subprocess.Popen([sys.executable, "-c", program])
    assert job.wait(60) == -9
    send_prompts(range(9))
    assert sorted(endpoint.list_prompts()) == list("0123455678")
