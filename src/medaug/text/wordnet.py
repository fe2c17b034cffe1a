"""WordNet, which the user downloads separately."""

from typing import Any

from medaug.core.errors import InputError


def load_wordnet(method: str) -> Any:
    from nltk.corpus import wordnet

    try:
        wordnet.ensure_loaded()
    except LookupError:
        raise InputError(
            f"{method} needs WordNet. Run `python -m nltk.downloader wordnet`, or set NLTK_DATA to its directory."
        ) from None
    return wordnet
