import pytest
from fake_endpoint import create_completion, create_failure

from medaug.core.errors import InputError


@pytest.mark.parametrize("status", [400, 403])
def test_a_run_of_rejected_rows_does_not_stop_the_job_or_its_rerun(send_prompts, endpoint, status):
    endpoint.respond = lambda prompt, _: create_failure(status) if int(prompt) < 52 else create_completion("fine")
    for _ in range(2):
        assert [reply.outcome for reply in send_prompts(range(55), batch_size=1)] == ["failed"] * 52 + ["complete"] * 3


def test_a_run_of_server_errors_stops_the_job(send_prompts, endpoint):
    endpoint.respond = lambda prompt, _: create_completion("fine") if prompt == "0" else create_failure(500)
    with pytest.raises(InputError, match="20 requests in a row"):
        send_prompts(range(200), batch_size=1, retries=0)
    assert len(endpoint.requests) == 21


def test_cut_off_replies_stop_the_job_and_are_not_billed_again(send_prompts, endpoint):
    endpoint.respond = lambda *_: create_completion(None, "length")
    for _ in range(2):
        with pytest.raises(InputError, match="10 of 10 replies of m were cut off at 10 tokens.*reasoning_effort"):
            send_prompts(range(200), max_tokens=10)
    assert len(endpoint.requests) == 10
    endpoint.respond = lambda *_: create_completion("fine")
    assert {reply.outcome for reply in send_prompts(range(12), max_tokens=99)} == {"complete"}


def test_a_rerun_that_is_cut_off_again_does_not_stop(send_prompts, endpoint):
    endpoint.respond = lambda prompt, _: create_completion("text", "length" if int(prompt) % 2 else "stop")
    for _ in range(2):
        assert [reply.outcome for reply in send_prompts(range(24))].count("cut off") == 12
    assert len(endpoint.requests) == 36
