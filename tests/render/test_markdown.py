import html
import re
from typing import get_args

import pytest
from markdown_it import MarkdownIt

from reportgen.document.blocks import Block, Commentary, Section, SignOff, Sliders
from reportgen.render.writers.markdown import to_markdown
from reportgen.settings import Settings
from tests.render import samples


def page(document, **settings):
    """As a site that allows raw HTML would show it."""
    text = to_markdown(document, Settings.read(settings))
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)


def test_a_memo_has_headings_figures_and_tables():
    shown = page(samples.memo(), brand={"confidentiality": "Internal"})
    assert "<h1>Lower the threshold from 0.5 to 0.2 to save about $200,000 a month</h1>" in shown
    assert "<h2>Data and method</h2>\n<h3>Data</h3>" in shown
    assert "<li><strong>$198k</strong> saved a month against 0.5; 95% interval $180k to $216k</li>" in shown
    assert '<td style="text-align:right"><strong>+$198k</strong></td>' in shown
    assert "The saving peaks at a threshold of 0.05." in shown
    assert shown.count("Internal") == 2


@pytest.mark.parametrize(
    "text",
    [
        "<img src=x> &amp; *a* _b_ `c` ~~d~~",
        "![a](https://example.com/a.png) | x \\",
        "1. one",
        "- item",
        "# title #",
        "---",
        "snake_case __init__",
    ],
)
def test_the_words_of_users_stay_text(text):
    shown, plain = page(samples.everywhere(text)), page(samples.everywhere("WORD"))
    tags = re.compile(r"<[^>]+>")
    assert tags.findall(shown) == tags.findall(plain)
    assert html.unescape(tags.sub("", shown)) == tags.sub("", plain).replace("WORD", text)


def test_commentary_keeps_its_markdown_but_no_html_picture_or_local_link():
    words = "*See* [this](https://example.com), [that](/etc/x), ![a map](https://example.com/m.png) <b>\n\n"
    words += "3. three\n   - `a|b`\n\n| A | B |\n|--|--:|\n| x | 1 |\n\n```\n<i>\n```"
    shown = page(samples.document(Section("decision", None, (Commentary(words),))))
    assert '<em>See</em> <a href="https://example.com">this</a>, [that](/etc/x), a map &lt;b&gt;' in shown
    assert '<ol start="3">\n<li>three\n<ul>\n<li><code>a|b</code>' in shown
    assert '<td style="text-align:right">1</td>' in shown
    assert "<pre><code>&lt;i&gt;" in shown


def test_every_kind_of_block_is_written():
    more = Section("more", "More", (Commentary("Ours."), SignOff(("Owner",), "Sign here.")))
    document = samples.document(*samples.memo().sections, more)
    used = {type(block) for section in document.sections for block in section.blocks}
    assert used | {Sliders} == set(get_args(Block))
    assert re.search(r"Signature.*Owner.*Sign here", page(document), re.DOTALL)
