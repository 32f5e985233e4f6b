"""Runs every block marked `python` in the README and the manual, in its page's order."""

import re
import shutil
from pathlib import Path

import pytest
from conftest import RELEASED, write_documents

SOURCE = Path(__file__).parents[2]
PAGES = [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]


def read_examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [*filter(read_examples, PAGES)], ids=lambda page: page.name)
def test_the_examples_run(page):
    write_documents()
    Path("texts.jsonl").rename("corpus.jsonl")
    shutil.copy(RELEASED / "face.png", "photo.jpg")
    shutil.copy(RELEASED / "eyes.model", ".")
    exec(compile("\n".join(read_examples(page)), page.name, "exec"), {})
