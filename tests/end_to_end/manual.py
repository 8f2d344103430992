"""The manual's pages, and the examples in them."""

import re

from driver import ROOT

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    pattern = rf"^```{language}\n(.*?)^```"
    return [text for page in PAGES for text in re.findall(pattern, page.read_text(), re.M | re.S)]
