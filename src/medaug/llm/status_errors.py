"""Classify an endpoint's error responses. Servers use 400 and 403 both for one row and for the whole account."""

import re
from typing import Literal

from medaug.llm.connection import QUOTA_ERROR_CODE

type ErrorKind = Literal["fatal", "filtered", "rejected", "transient"]

_CONTENT_FILTER = re.compile(
    r"content.?(filter|polic|management|moderat|risk|block)|moderation|flagged|guardrail|safety|usage polic"
    r"|policy.?violation|prohibited.content|inappropriate|data.?inspection",
    re.IGNORECASE,
)
_ACCOUNT_OR_SETTING = re.compile(
    r"(api|access|invalid|bad).?key|key limit|credential|credit balance|billing|budget.{0,20}exceeded"
    r"|(invalid|unknown).model|model.not.found|not a valid model|un(supported|known).parameter",
    re.IGNORECASE,
)
_PERMISSION = re.compile(r"auth|permission|\b(key|token|model|region|country)\b", re.IGNORECASE)


def classify_status_error(status: int, body: str, *, has_replied: bool) -> ErrorKind:
    """Return the error's scope. `has_replied` says that the same key and model have already produced a reply.

    - fatal: every request would get this error.
    - filtered: a content filter refused this row.
    - rejected: probably caused by this row, such as a prompt that is too long.
    - transient: caused by the server's state.
    """
    if status in (401, 402, 404, 405, 407) or QUOTA_ERROR_CODE in body:
        return "fatal"
    if status not in (400, 403, 413, 422, 451):
        return "transient"
    if _CONTENT_FILTER.search(body):
        return "filtered"
    if _ACCOUNT_OR_SETTING.search(body) or (status == 403 and not has_replied and _PERMISSION.search(body)):
        return "fatal"
    return "rejected"
