"""Each way that Gemini says no, as a message that tells the user what to do."""

import re
from typing import TYPE_CHECKING

from memcurator.llm import web
from memcurator.llm.protocol import ModelError, NotSetUp, RateLimited
from memcurator.loose_json import Json

if TYPE_CHECKING:
    from google.genai.errors import APIError

KEY_PAGE = "https://aistudio.google.com/apikey"

_LIGHTER_MODEL = "gemini-3.5-flash-lite"


def refusal(error: "APIError", model: str, variable: str, key: str) -> ModelError:
    """An HTTP error. `variable` is the one that held the key."""
    # Without an envelope, as on a proxy's error page, the SDK's message is a page of HTML.
    envelope = Json(error.details)["error"]
    message, details = envelope["message"].text, list(envelope["details"])
    reasons = {error.status, *(detail["reason"].text for detail in details)}
    other = "another model" if model == _LIGHTER_MODEL else f'"{_LIGHTER_MODEL}"'
    if re.search(r"limit: 0\b", message):
        return NotSetUp(
            f"{model} has no free quota; turn on billing, or set gemini_model to {other}"
        )
    # Told apart by the quota's id: a daily limit can name a wait of a few seconds.
    if any("PerDay" in it["quotaId"].text for detail in details for it in detail["violations"]):
        return RateLimited(
            f"the daily quota for {model} is used up; try tomorrow, or set gemini_model to "
            f"{other}, which has a quota of its own"
        )
    waits = [web.seconds_in(detail["retryDelay"].text) for detail in details]
    wait = max([web.retry_after(getattr(error.response, "headers", {})), *waits])
    if known := web.refusal(model, error.code, message, key, wait):
        return known
    refused = f"Gemini refused the request{web.said_with(error.code, message, key)}"
    if "API_KEY_INVALID" in reasons or "API key not valid" in message or error.code == 401:
        return NotSetUp(f"the API key in {variable} is not valid; make a new one at {KEY_PAGE}")
    if "FAILED_PRECONDITION" in reasons:
        return NotSetUp(f"{refused}; this region has no free tier, so turn on billing")
    if error.code == 403:
        return NotSetUp(f"{refused}; check the project and restrictions of {variable}")
    if error.code == 404:
        return NotSetUp(f"{refused}; set gemini_model to a current one")
    return ModelError(f'{refused}; if it names an unknown field, set gemini_api_version = "v1beta"')
