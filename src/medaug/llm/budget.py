"""The spending cap, enforced across threads, jobs and runs."""

from pathlib import Path

from filelock import FileLock

from medaug.core.errors import InputError
from medaug.core.files import read_json, write_json
from medaug.llm.completions import Usage
from medaug.llm.exchange import BYTES_PER_TOKEN, Reply, Request
from medaug.llm.settings import LlmSettings


class Budget:
    """A request's worst case is reserved before it is sent, so that a killed job's spending is recorded too."""

    def __init__(self, directory: Path, llm: LlmSettings) -> None:
        self.llm, self.account = llm, f"{llm.model} at {llm.base_url}"
        self.ledger_path, self.overrun_path = directory / "spent.json", directory / "overruns.json"

    def _lock_ledger(self) -> FileLock:
        self.ledger_path.parent.mkdir(parents=True, exist_ok=True)
        return FileLock(self.ledger_path.with_suffix(".lock"))

    def _read_ledger(self) -> dict[str, float]:
        return read_json(self.ledger_path, dict[str, float]) if self.ledger_path.exists() else {}

    def _read_overruns(self) -> dict[str, tuple[int, int]]:
        """By account, the most tokens by which a prompt and a reply have exceeded their expected bounds."""
        return read_json(self.overrun_path, dict[str, tuple[int, int]]) if self.overrun_path.exists() else {}

    def _add_cost(self, dollars: float) -> None:
        write_json(self.ledger_path, self._read_ledger() | {self.account: self.read_spent() + dollars})

    def _compute_token_bounds(self, request: Request) -> tuple[int, int]:
        prompt_overrun, reply_overrun = self._read_overruns().get(self.account, (0, 0))
        return request.byte_count + prompt_overrun, (self.llm.reply_limit or 0) + reply_overrun

    def _count_billed_tokens(self, request: Request, reply: Reply, usage: Usage) -> tuple[int, int]:
        """Return prompt and reply tokens, assuming the worst about every count that `usage` lacks."""
        prompt_bound, reply_bound = self._compute_token_bounds(request)
        prompt_tokens, reply_tokens = usage.prompt_tokens, usage.completion_tokens
        unattributed_tokens = max(usage.total_tokens - prompt_tokens - reply_tokens, 0)
        if unattributed_tokens and not prompt_tokens:  # they include the prompt: apply the higher price
            if (self.llm.input_price or 0) > (self.llm.output_price or 0):
                return unattributed_tokens, reply_tokens
            return 0, reply_tokens + unattributed_tokens
        estimated_tokens = max(reply_bound, len(reply.text.encode()) // BYTES_PER_TOKEN)
        return prompt_tokens or prompt_bound, (reply_tokens + unattributed_tokens) or estimated_tokens

    def read_spent(self) -> float:
        return self._read_ledger().get(self.account, 0.0)

    def reserve_cost(self, request: Request) -> float:
        """Return the dollars reserved, or raise if they would exceed `max_cost`."""
        if not (self.llm.input_price or self.llm.output_price):
            return 0.0
        with self._lock_ledger():
            dollars, spent = self.llm.compute_cost(*self._compute_token_bounds(request)), self.read_spent()
            if spent + dollars > self.llm.max_cost:
                raise InputError(
                    f"stopped, as the next request (up to ${dollars:.4f}, after ${spent:.4f}) could exceed max_cost "
                    f"(${self.llm.max_cost:g}) for {self.account}. Replies are cached: raise max_cost and run again."
                )
            self._add_cost(dollars)
        return dollars

    def release_cost(self, reserved_dollars: float) -> None:
        if reserved_dollars:
            with self._lock_ledger():
                self._add_cost(-reserved_dollars)

    def settle_cost(self, reserved_dollars: float, request: Request, reply: Reply, usage: Usage) -> None:
        """Replace a reservation by the billed cost, and raise the bounds that this request exceeded."""
        if not reserved_dollars:
            return
        with self._lock_ledger():
            prompt_tokens, reply_tokens = self._count_billed_tokens(request, reply, usage)
            self._add_cost(self.llm.compute_cost(prompt_tokens, reply_tokens) - reserved_dollars)
            overruns = self._read_overruns()
            previous = overruns.get(self.account, (0, 0))
            current = (
                max(previous[0], prompt_tokens - request.byte_count),
                max(previous[1], reply_tokens - (self.llm.reply_limit or 0)),
            )
            if current != previous:
                write_json(self.overrun_path, overruns | {self.account: current})
