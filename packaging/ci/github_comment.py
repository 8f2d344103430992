"""One comment on a pull request, which each run brings up to date."""

import hashlib
import itertools
import json
import os
from collections.abc import Iterator
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

PAGE = 100  # comments, the most that GitHub gives at once


def call(token: str, method: str, path: str, body: str | None = None) -> Any:
    data = None if body is None else json.dumps({"body": body}).encode()
    headers = {"Accept": "application/vnd.github+json", "Content-Type": "application/json"}
    request = Request(os.environ["GITHUB_API_URL"] + path, data, headers, method=method)
    request.add_unredirected_header("Authorization", f"Bearer {token}")
    with urlopen(request, timeout=60) as response:
        return json.load(response)


def comments(token: str, path: str) -> Iterator[dict[str, Any]]:
    for number in itertools.count(1):
        page = call(token, "GET", f"{path}?per_page={PAGE}&page={number}")
        yield from page
        if len(page) < PAGE:
            return


def is_own(token: str, author: dict[str, Any]) -> bool:
    """A workflow's token writes as a bot, and may not ask who it is. A person's may."""
    try:
        return bool(
            author["type"] == "Bot" or author["login"] == call(token, "GET", "/user")["login"]
        )
    except HTTPError:
        return False


def keep_comment(token: str, number: int, name: str, page: str) -> None:
    marker = f"<!-- harness gate {hashlib.sha256(os.fsencode(name)).hexdigest()[:16]} -->"
    body = f"{marker}\n\n{page}"
    issues = f"/repos/{os.environ['GITHUB_REPOSITORY']}/issues"
    for comment in comments(token, f"{issues}/{number}/comments"):
        if comment["body"].startswith(marker) and is_own(token, comment["user"]):
            call(token, "PATCH", f"{issues}/comments/{comment['id']}", body)
            return
    call(token, "POST", f"{issues}/{number}/comments", body)
