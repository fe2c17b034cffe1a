"""Settings of a language model."""

from ipaddress import ip_address
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, model_validator

from medaug.core.errors import InputError
from medaug.core.settings import OPERATIONAL, Settings


class SamplingSettings(Settings):
    """The settings that determine a reply, besides the prompt. They are part of the cache key."""

    model: str = "HuggingFaceTB/SmolLM2-360M-Instruct"
    """A name on the Hugging Face hub or a directory; with `base_url`, the endpoint's name for the model."""
    base_url: str | None = None
    """An OpenAI-compatible endpoint, such as `https://api.openai.com/v1`. Without one, no text leaves the machine."""
    temperature: float | None = Field(default=None, ge=0)
    """An endpoint is sent only what you set, since newer models reject the rest. Locally, 0.7 if unset."""
    top_p: float | None = Field(default=None, gt=0, le=1)
    """Nucleus sampling. Locally, 0.95 if unset."""
    max_tokens: int | None = Field(default=None, gt=0)
    """Maximum tokens in a reply. Locally, 96 if unset. A reply that is cut off is never used."""
    max_completion_tokens: int | None = Field(default=None, gt=0)
    """The same limit, under the name that newer OpenAI models require."""
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"] | None = None
    """How much a reasoning model may reason. Its reasoning counts towards the reply limit, and is billed."""
    send_seed: bool = False
    """Send the sample index as `seed`, for an endpoint that honours it."""

    @property
    def reply_limit(self) -> int | None:
        return self.max_completion_tokens or self.max_tokens


class LlmSettings(SamplingSettings):
    """A language model. Only `model`, `base_url` and the sampling settings rerun anything when they change."""

    key_variable: Annotated[str | None, OPERATIONAL] = Field(default=None, pattern=r"^[A-Z_][A-Z0-9_]*$")
    """The name of the environment variable that holds the key. No key is sent unless this is set."""
    batch_size: Annotated[int, OPERATIONAL] = Field(default=48, gt=0)
    """Maximum concurrent requests to an endpoint. Local batches are sized from the model's memory use."""
    retries: Annotated[int, OPERATIONAL] = Field(default=4, ge=0)
    """Retries after a timeout, a rate limit or a server error."""
    timeout: Annotated[float, OPERATIONAL] = Field(default=120, gt=0)
    """Seconds to wait for one reply."""
    input_price: Annotated[float | None, OPERATIONAL] = Field(default=None, ge=0)
    """Dollars per million prompt tokens. Required, even if 0, for an endpoint on another machine."""
    output_price: Annotated[float | None, OPERATIONAL] = Field(default=None, ge=0)
    """Dollars per million reply tokens. Required likewise."""
    max_cost: Annotated[float, OPERATIONAL] = Field(default=0, ge=0)
    """Dollars to spend on this model, over all runs of the study. At 0, a paid job prints its estimate and stops."""

    @model_validator(mode="after")
    def _check_endpoint(self) -> Self:
        if self.base_url is None:
            return self
        url = urlsplit(self.base_url)
        if url.scheme not in ("http", "https") or not url.hostname:
            raise ValueError("base_url must begin with http:// or https:// and name a host")
        url.port  # noqa: B018  (raises ValueError if the port is invalid)
        if url.username or url.password or url.query:
            raise ValueError("base_url is logged, so it may hold no credentials or query: use key_variable")
        if (self.input_price or self.output_price) and not self.reply_limit:
            raise ValueError("set max_completion_tokens or max_tokens, so that max_cost can be enforced")
        return self

    def check_prices(self) -> None:
        """Not a validator, so that a config can declare an unused model without its prices."""
        if self.base_url and not is_loopback_url(self.base_url) and None in (self.input_price, self.output_price):
            raise InputError(
                f"set input_price and output_price of {self.model}, so that max_cost is enforced (0 for a free server)"
            )

    def dump_sampling(self) -> dict[str, object]:
        """Omit defaults, so that a setting added in a later release changes no cache key."""
        fields = set(SamplingSettings.model_fields)
        return {"model": self.model, **self.model_dump(include=fields, exclude_defaults=True)}

    def compute_cost(self, prompt_tokens: float, reply_tokens: float) -> float:
        return (prompt_tokens * (self.input_price or 0) + reply_tokens * (self.output_price or 0)) / 1e6


def is_loopback_url(url: str) -> bool:
    """Include 0.0.0.0, which servers print as their address and which connects to this machine."""
    host = (urlsplit(url).hostname or "").removesuffix(".")
    try:
        address = ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified
