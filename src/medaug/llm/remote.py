"""Concurrent requests to an endpoint."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event, Lock

from medaug.llm.budget import Budget
from medaug.llm.cache import ReplyCache
from medaug.llm.endpoint import Endpoint, RejectedRequestError
from medaug.llm.exchange import Outcome, Reply, Request
from medaug.llm.settings import LlmSettings
from medaug.llm.stopping import MIN_REPLY_COUNT, StoppingRule


def _split_stages(requests: Sequence[Request]) -> list[list[Request]]:
    """Return one request, an evenly spaced sample, and the rest.

    A bad key then costs one request, a reply limit that is too low costs the sample, and a run of bad rows at the
    start of the data is not mistaken for a bad setting.
    """
    interval_count = MIN_REPLY_COUNT - 1
    indices = sorted({step * (len(requests) - 1) // interval_count for step in range(MIN_REPLY_COUNT)})
    sample = [requests[index] for index in indices]
    return [sample[:1], sample[1:], [request for index, request in enumerate(requests) if index not in indices]]


class RemoteModel:
    def __init__(
        self, llm: LlmSettings, cache: ReplyCache, budget: Budget, cached_replies: Mapping[Request, Reply]
    ) -> None:
        self.llm, self.cache, self.endpoint = llm, cache, Endpoint(llm, budget)
        self.cached_replies, self.stopped, self.rule_lock = cached_replies, Event(), Lock()

    def _fetch_reply(self, request: Request, rule: StoppingRule) -> Reply:
        with self.cache.lock_request(request):
            if reply := self.cache.read_reply(request):
                return reply
            reply = self.endpoint.send_request(request, has_replied=rule.reply_count > 0)
            if reply.outcome == "cut off":
                self.cache.mark_cut_off(request)
            elif reply.outcome != "failed":
                self.cache.write_reply(request, reply)
            return reply

    def _complete_request(self, request: Request, rule: StoppingRule) -> Reply | None:
        """Return None once the job has stopped."""
        if self.stopped.is_set():
            return None
        try:
            try:
                reply, rejected = self._fetch_reply(request, rule), False
            except RejectedRequestError as error:
                reply, rejected = Reply(str(error), "failed"), True
            with self.rule_lock:
                rule.record_reply(request, reply, rejected=rejected)
        except BaseException:
            self.stopped.set()
            raise
        return reply

    def generate_replies(self, requests: Sequence[Request]) -> Iterator[tuple[Request, Reply]]:
        outcomes: dict[Request, Outcome] = {request: reply.outcome for request, reply in self.cached_replies.items()}
        outcomes |= dict.fromkeys(filter(self.cache.is_marked_cut_off, requests), "cut off")
        rule = StoppingRule(self.llm, outcomes)
        with self.endpoint.client, ThreadPoolExecutor(self.llm.batch_size) as pool:
            rule.check_cut_off_fraction()
            try:
                for stage in _split_stages(requests):
                    replies = pool.map(lambda request: self._complete_request(request, rule), stage)
                    yield from ((request, reply) for request, reply in zip(stage, replies, strict=True) if reply)
            finally:
                self.stopped.set()
