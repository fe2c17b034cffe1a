import pytest
from pydantic import ValidationError

from medaug.core.errors import InputError
from medaug.llm.settings import LlmSettings, SamplingSettings


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"base_url": "http://me:secret@localhost/v1"}, "no credentials"),
        ({"base_url": "http://localhost/v1", "output_price": 1}, "max_tokens"),
    ],
)
def test_settings_that_could_overspend_or_leak_are_rejected(settings, message):
    with pytest.raises(ValidationError, match=message):
        LlmSettings(**settings)


def test_a_model_on_another_machine_requires_prices():
    with pytest.raises(InputError, match="input_price"):
        LlmSettings(base_url="https://llm.example/v1").check_prices()


def test_only_sampling_settings_are_effective():
    assert set(LlmSettings().dump_effective()) == set(SamplingSettings.model_fields)
