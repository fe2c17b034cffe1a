"""When to stop a job whose requests to an endpoint produce nothing usable."""

from collections import Counter
from collections.abc import Mapping

from medaug.core.errors import InputError
from medaug.llm.exchange import Outcome, Reply, Request
from medaug.llm.settings import LlmSettings

MAX_CONSECUTIVE_FAILURES = 20
MAX_REJECTIONS_WITHOUT_REPLY = 50
MIN_REPLY_COUNT, CUT_OFF_FRACTION = 10, 0.9


class StoppingRule:
    """Outcomes of earlier runs count too, so that a rerun is not judged by its few remaining requests alone."""

    def __init__(self, llm: LlmSettings, earlier_outcomes: Mapping[Request, Outcome]) -> None:
        self.llm, self.outcomes = llm, dict(earlier_outcomes)
        self.outcome_counts = Counter(self.outcomes.values())
        self.failure_count = self.rejection_count = 0

    @property
    def reply_count(self) -> int:
        return self.outcome_counts["complete"] + self.outcome_counts["cut off"]

    def check_cut_off_fraction(self) -> None:
        cut_off_count = self.outcome_counts["cut off"]
        if self.reply_count >= MIN_REPLY_COUNT and cut_off_count >= CUT_OFF_FRACTION * self.reply_count:
            raise InputError(
                f"stopped, as {cut_off_count} of {self.reply_count} replies of {self.llm.model} were cut off at "
                f"{self.llm.reply_limit or 'the server-side limit of'} tokens. "
                "Raise max_completion_tokens or max_tokens, or lower reasoning_effort."
            )

    def record_reply(self, request: Request, reply: Reply, *, rejected: bool) -> None:
        """Raise `InputError` if the job should stop. `rejected` marks a failure that the row probably caused."""
        if previous_outcome := self.outcomes.get(request):
            self.outcome_counts[previous_outcome] -= 1
        self.outcomes[request] = reply.outcome
        self.outcome_counts[reply.outcome] += 1
        self.check_cut_off_fraction()
        if rejected:
            self.rejection_count += 1
        else:
            self.failure_count = self.failure_count + 1 if reply.outcome == "failed" else 0
        if self.failure_count >= MAX_CONSECUTIVE_FAILURES or (
            self.rejection_count >= MAX_REJECTIONS_WITHOUT_REPLY and not self.reply_count
        ):
            count = self.rejection_count if rejected else self.failure_count
            raise InputError(f"{count} requests in a row to {self.llm.base_url} failed: {reply.text}")
