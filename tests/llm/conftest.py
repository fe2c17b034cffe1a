import pytest

from medaug.llm.client import complete_requests
from medaug.llm.exchange import Message, Request
from medaug.llm.settings import LlmSettings


@pytest.fixture
def send_prompts(endpoint, tmp_path):
    """Complete one request for each prompt at `endpoint`, with the cache in `tmp_path`."""

    def send_prompts(prompts, system="Be brief.", sample_count=1, **settings):
        requests = [
            Request((Message("system", system), Message("user", str(prompt))), sample)
            for prompt in prompts
            for sample in range(sample_count)
        ]
        llm = LlmSettings(**{"model": "m", "base_url": endpoint.url} | settings)
        replies = complete_requests(llm, requests, tmp_path)
        return [replies[request] for request in requests]

    return send_prompts
