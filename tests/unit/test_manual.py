"""The manual points at nothing that is gone."""

import re

import pytest

from tests.support import PROJECT

PAGES = [*sorted(PROJECT.glob("*.md")), *sorted(PROJECT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)

SOURCE_PATH = r"(?<![\w/.-])(?:daemon|docs|hw|models|systemd|tests|tools)/[\w/.-]*[\w/]"


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_every_relative_link_leads_to_a_file_and_its_heading(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors_of(target), f"{name}#{anchor}"


@each_page
def test_every_source_path_exists(page):
    assert [path for path in re.findall(SOURCE_PATH, page.read_text()) if not (PROJECT / path).exists()] == []


@each_page
def test_every_lab_command_exists(page):
    for module in re.findall(r"python -m (tools\.lab(?:\.[a-z_]+)+)", page.read_text()):
        path = PROJECT / module.replace(".", "/")
        assert path.with_suffix(".py").exists() or (path / "__main__.py").exists(), module
