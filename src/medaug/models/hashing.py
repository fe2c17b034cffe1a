"""Feature hashing, so that a stored model holds no word of its training text."""

import hashlib
from functools import lru_cache


@lru_cache(maxsize=1 << 16)
def hash_feature(feature: str) -> int:
    """At 64 bits a collision is too improbable to change a prediction. Stored models depend on this function."""
    return int.from_bytes(hashlib.blake2b(feature.encode(errors="surrogatepass"), digest_size=8).digest())
