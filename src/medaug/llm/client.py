"""Complete requests from the cache where possible, and with the model otherwise."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path

from medaug.core.errors import InputError
from medaug.core.progress import track_progress
from medaug.llm.budget import Budget
from medaug.llm.cache import ReplyCache
from medaug.llm.exchange import BYTES_PER_TOKEN, Reply, Request
from medaug.llm.settings import LlmSettings

log = logging.getLogger(__name__)


def _log_estimate(llm: LlmSettings, pending: Sequence[Request], cached_count: int, spent_dollars: float) -> None:
    prompt_tokens = sum(request.byte_count for request in pending) // BYTES_PER_TOKEN
    reply_tokens = len(pending) * (llm.reply_limit or 0)
    log.info(
        "%s: %d request(s) to make and %d cached; about %d prompt tokens%s; about $%.4f, with $%.4f of $%g spent",
        llm.model, len(pending), cached_count, prompt_tokens,
        f" and at most {reply_tokens} reply tokens" if reply_tokens else "",
        llm.compute_cost(prompt_tokens, reply_tokens), spent_dollars, llm.max_cost,
    )  # fmt: skip


def complete_requests(llm: LlmSettings, requests: Iterable[Request], cache_directory: Path) -> dict[Request, Reply]:
    """Return a reply for every request. One that an endpoint failed or cut off is sent again by the next call."""
    cache, budget = ReplyCache(cache_directory, llm), Budget(cache_directory, llm)
    cached = {request: cache.read_reply(request) for request in requests}
    replies = {request: reply for request, reply in cached.items() if reply is not None}
    pending = [request for request in cached if request not in replies]
    _log_estimate(llm, pending, len(replies), budget.read_spent())
    if pending:
        # Imported here, so that a remote job does not load torch.
        if llm.base_url:
            from medaug.llm.remote import RemoteModel

            new_replies = RemoteModel(llm, cache, budget, replies).generate_replies(pending)
        else:
            from medaug.llm.local import LocalModel

            new_replies = LocalModel(llm, cache).generate_replies(pending)
        replies.update(track_progress(new_replies, "replies", len(pending)))
    if replies and all(reply.outcome == "failed" for reply in replies.values()):
        raise InputError(f"every request to {llm.base_url or llm.model} failed: {next(iter(replies.values())).text}")
    return replies
