"""Generic drug names, recognised by their WHO stems."""

import re

_DRUG = re.compile(
    r"\b[a-z]{2,}(?:mab|nib|lib|parib|taxel|platin|rubicin|mycin|cillin|ozole|azole|ifen|ifene|estrant|estane|"
    r"abine|bulin|relbine|phamide|trexate|limus|statin|pril|sartan|olol|formin|vir|profen|sone|dronate)\b"
)


def find_drug_names(text: str) -> set[str]:
    return set(_DRUG.findall(text.casefold()))
