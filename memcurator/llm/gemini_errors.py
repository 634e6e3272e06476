"""Each way that Gemini says no, as a message that tells the user what to do."""

import re
from typing import TYPE_CHECKING

from memcurator.llm import complaints, web
from memcurator.llm.protocol import (
    ModelError,
    NotSetUp,
    RateLimited,
    Throttled,
    TransientError,
    quoted,
)
from memcurator.loose_json import Json

if TYPE_CHECKING:
    from google.genai.errors import APIError

KEY_PAGE = "https://aistudio.google.com/apikey"

_LIGHTER_MODEL = "gemini-3.5-flash-lite"
_ELSEWHERE = "use another model, or --llm none"
_FILTERS = ("SAFETY", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "MODEL_ARMOR")


def blocked(reason: str, key: str) -> ModelError:
    return ModelError(f"Gemini blocked the request{quoted(reason, key)}; {_ELSEWHERE}")


def stopped(reason: str, key: str) -> ModelError:
    why = quoted(reason, key)
    if reason in _FILTERS:
        return ModelError(f"Gemini's safety filter withheld the reply{why}; {_ELSEWHERE}")
    if reason == "RECITATION":
        return ModelError(f"Gemini took its reply for published text{why}; try again, {_ELSEWHERE}")
    if reason in ("MAX_TOKENS", "CONTINUATION"):
        return complaints.cut_off("Gemini")
    return ModelError(f"Gemini stopped before it finished{why}; try again, {_ELSEWHERE}")


def refusal(error: "APIError", model: str, variable: str, key: str) -> ModelError:
    """An HTTP error. `variable` is the one that held the key."""
    # Without an envelope, as on a proxy's error page, the SDK's message is a page of HTML.
    envelope = Json(error.details)["error"]
    message, details = envelope["message"].text, list(envelope["details"])
    reasons = {detail["reason"].text for detail in details}
    said = quoted(f"HTTP {error.code}: {message}" if message else f"HTTP {error.code}", key)
    wait = max(
        [web.retry_after(getattr(error.response, "headers", {}))]
        + [web.seconds_in(detail["retryDelay"].text) for detail in details]
    )
    if error.code == 402 or complaints.NO_CREDIT.search(message):
        return complaints.no_credit(model, said)
    if error.code == 429:
        return _over_quota(details, message, model, wait)
    if error.code in web.RETRIED_STATUSES:
        return TransientError(f"Gemini is overloaded or failing{said}; try again later", wait)
    if "ACCESS_TOKEN_TYPE_UNSUPPORTED" in reasons:
        return NotSetUp(f"{variable} holds a retired kind of key; make a new one at {KEY_PAGE}")
    if "API_KEY_INVALID" in reasons or "API key not valid" in message or error.code == 401:
        return NotSetUp(f"the API key in {variable} is not valid; make a new one at {KEY_PAGE}")
    if error.status == "FAILED_PRECONDITION":
        return NotSetUp(
            f"Gemini's free tier is not offered in this region{said}; turn on billing for the "
            f"key's project, {_ELSEWHERE}"
        )
    if error.code == 400 and complaints.OVERFLOW.search(message):
        return complaints.too_long(model, said)
    explanations = {
        400: ModelError(
            f"Gemini rejected the request{said}; if it names an unknown field, set "
            'gemini_api_version = "v1beta"'
        ),
        403: NotSetUp(
            f"Gemini denied permission{said}; check the project and restrictions of {variable}"
        ),
        404: NotSetUp(f"the model {model} was not found{said}; set gemini_model to a current one"),
    }
    fallback = ModelError(f"Gemini refused the request{said}; try again later, {_ELSEWHERE}")
    return explanations.get(error.code, fallback)


def _over_quota(details: list[Json], message: str, model: str, wait: float) -> ModelError:
    """Told apart by the quota's id: a daily limit can name a wait of a few seconds."""
    other = "another model" if model == _LIGHTER_MODEL else f'"{_LIGHTER_MODEL}"'
    if re.search(r"limit: 0\b", message):
        return NotSetUp(
            f"{model} has no free quota; turn on billing, or set gemini_model to {other}"
        )
    if any("PerDay" in it["quotaId"].text for detail in details for it in detail["violations"]):
        return RateLimited(
            f"the daily quota for {model} is used up; try tomorrow, or set gemini_model to "
            f"{other}, which has a quota of its own"
        )
    when = f"{wait:,.0f} s" if wait >= 1 else "a minute"
    return Throttled(f"the rate limit for {model} is reached; try again in {when}", wait)
