"""Token sampling for local models. Each reply has a random generator, so it does not depend on its batch."""

import numpy as np
import torch
from llguidance import LLMatcher
from torch import Tensor

from medaug.llm.settings import LlmSettings

DEFAULT_TEMPERATURE, DEFAULT_TOP_P = 0.7, 0.95
_TOP_K = 64  # avoids sorting the vocabulary


class TokenSampler:
    """Samples the tokens of one reply, within its JSON Schema if it has one."""

    def __init__(self, llm: LlmSettings, seed: int, schema_matcher: LLMatcher | None) -> None:
        self.temperature = DEFAULT_TEMPERATURE if llm.temperature is None else llm.temperature
        self.top_p, self.rng = llm.top_p or DEFAULT_TOP_P, np.random.default_rng(seed)
        self.schema_matcher = schema_matcher

    def sample_token(self, logits: Tensor) -> int:
        if self.schema_matcher:
            allowed = np.frombuffer(self.schema_matcher.compute_logit_bias(), np.uint8)[: len(logits)]
            logits = logits.masked_fill(torch.from_numpy(allowed == 0), -torch.inf)
        top_logits, tokens = logits.topk(min(_TOP_K if self.temperature else 1, len(logits)))
        probabilities = (top_logits.double() / (self.temperature or 1)).softmax(0).numpy()
        nucleus = probabilities[: np.searchsorted(probabilities.cumsum(), self.top_p) + 1]
        token = int(tokens[self.rng.choice(len(nucleus), p=nucleus / nucleus.sum())])
        if self.schema_matcher:
            self.schema_matcher.consume_token(token)
        return token
