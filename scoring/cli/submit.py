"""`annoscore submit`: upload a file to a site and wait for its result."""

import sys
import time
from argparse import Namespace
from typing import IO, Any, cast

import httpx
from tqdm import tqdm

from ..errors import InputError, PredictionError
from ..protocols import PROTOCOLS
from . import CommandError
from .output import print_json, print_metrics, print_notices

HOLD_SECONDS = 20
# After the last byte, the site may still have to copy a large file to its storage.
TIMEOUT = httpx.Timeout(300, connect=10)
PAUSE_SECONDS = 0.5
# The site keeps an accepted upload through a restart, so waiting outlasts one too.
OUTAGE_SECONDS = 60
REFUSALS = (400, 413, 422)
UPLOAD_FIELDS = ("board", "method", "edition", "threshold")
PART_NOTES = {
    "feedback": "These figures are from the feedback part of the hidden test images. A listed row shows "
    "those of the other, held-back part.",
    "held-back": "These figures are from the held-back part of the hidden test images.",
}

Submission = dict[str, Any]


class Unavailable(CommandError):
    """The site cannot answer just now."""


def run(options: Namespace) -> None:
    with _client(options.url, options.token) as client:
        submission = _upload(client, options)
        print(f"Uploaded. The result will be at {submission['url']}", file=sys.stderr)
        submission = _wait(client, submission)
    if options.json:
        print_json(submission)
    if submission["status"] == "rejected":
        raise PredictionError(submission["error"])
    if submission["status"] != "scored":
        raise CommandError(submission["error"])
    if not options.json:
        _print_result(submission)


def _print_result(submission: Submission) -> None:
    print(f"{submission['method']} on {submission['board']}, edition {submission['edition']}\n")
    if metrics := submission["metrics"]:
        print_metrics(PROTOCOLS[submission["protocol"]], ["value"], lambda it: [it.format(metrics[it.key])])
    else:
        print("The file is valid. This board's labels are hidden, so it gets its figures once it is listed.")
    print_notices(filter(None, [PART_NOTES.get(submission.get("part", "")), *submission["notices"]]))
    print(f"\nThe result is private until you add it to the table at {submission['url']}")


def _client(url: str, token: str) -> httpx.Client:
    # Checked here because httpx would quote a malformed header, token and all, in its error.
    if not (token and token.isascii() and token.isprintable()):
        raise InputError("That is not an API token. Copy it again from the site.")
    if not url.lower().startswith(("http://", "https://")):
        raise InputError(f"The site's address must start with https:// or http://, as in https://{url}")
    try:
        api = url.rstrip("/").removesuffix("/api/v1") + "/api/v1"
        return httpx.Client(base_url=api, headers={"Authorization": f"Bearer {token}"}, timeout=TIMEOUT)
    except httpx.InvalidURL as error:
        raise InputError(f"{url} is not a web address: {error}") from error


def _upload(client: httpx.Client, options: Namespace) -> Submission:
    fields = {name: value for name in UPLOAD_FIELDS if (value := getattr(options, name)) not in (None, "")}
    size = options.file.stat().st_size
    with (
        options.file.open("rb") as file,
        tqdm.wrapattr(file, "read", total=size, desc="Uploading", disable=None, leave=False) as counted,
    ):
        files = {"file": (options.file.name, cast(IO[bytes], counted))}
        return _request(client, "POST", "/submissions", data=fields, files=files)


def _wait(client: httpx.Client, submission: Submission) -> Submission:
    """Asks at least once, since the answer to an upload need not hold the result."""
    last_answer = time.monotonic()
    while True:
        try:
            submission = _request(client, "GET", f"/submissions/{submission['id']}?wait={HOLD_SECONDS}")
            if submission["status"] not in ("queued", "scoring"):
                return submission
            last_answer = time.monotonic()
        except Unavailable as error:
            if time.monotonic() - last_answer > OUTAGE_SECONDS:
                raise CommandError(f"{error}\nThe upload is kept: see {submission['url']}") from error
        time.sleep(PAUSE_SECONDS)


def _request(client: httpx.Client, method: str, path: str, **body: Any) -> Submission:
    try:
        response = client.request(method, path, **body)
    except httpx.RequestError as error:
        raise Unavailable(f"No answer from {client.base_url.netloc.decode()}: {error}") from error
    try:
        document = response.json()
        if response.is_success and {"id", "status", "url"} <= set(document):
            return document
        refusal = document["error"]
        message = refusal["message"]
        for name, texts in refusal.get("fields", {}).items():
            message += "".join(f"\n{name}: {text}" for text in texts if text not in message)
    except (ValueError, KeyError, TypeError, AttributeError):
        message = _describe_foreign(response)
    if response.status_code in REFUSALS:
        raise InputError(message)
    raise (Unavailable if response.is_server_error else CommandError)(message)


def _describe_foreign(response: httpx.Response) -> str:
    """An answer from a proxy or another site, not from AnnoBoard's API."""
    answer = f"{response.url} answered {response.status_code} {response.reason_phrase}"
    if response.has_redirect_location:
        return f"{answer}, pointing to {response.headers['location']}. Give that site's address as --url."
    return f"{answer}, not as AnnoBoard's API does. Check --url, or try again later."
