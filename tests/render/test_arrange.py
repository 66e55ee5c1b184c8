import pytest

from reportgen.document.blocks import Commentary, Section
from reportgen.errors import InputError
from reportgen.render.arrange import arrange
from reportgen.render.commentary import markdown_to_html
from reportgen.settings import Settings
from tests.render.samples import document

KEYS = ("decision", "payoff", "capacity", "appendix")


def arranged(**settings):
    whole = document(*(Section(key, key.title(), ()) for key in KEYS))
    return arrange(whole, Settings.read(settings)).sections


@pytest.mark.parametrize(
    ("settings", "after_page_one"),
    [
        ({}, "payoff capacity appendix"),
        ({"sections": ["appendix", "segments", "payoff"]}, "appendix payoff"),
        ({"sections": "decision, capacity"}, "capacity"),
        ({"one_page": True, "commentary": "Words"}, ""),
        ({"commentary": "Words", "sections": ["payoff"]}, "commentary payoff"),
        ({"commentary": "Words", "sections": ["payoff", "commentary"]}, "payoff commentary"),
    ],
)
def test_choice_and_order(settings, after_page_one):
    assert [section.key for section in arranged(**settings)] == ["decision", *after_page_one.split()]


def test_commentary_ends_its_section_or_has_its_own():
    _, own, payoff, *_ = arranged(commentary={"payoff": "Agreed.", "commentary": "\n## Why now\nBecause."})
    assert payoff.blocks == (Commentary("Agreed."),)
    assert (own.heading, own.blocks) == ("Why now", (Commentary("\nBecause."),))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"sections": ["capacty"]}, "Did you mean 'capacity'"),
        ({"commentary": {"pay_off": "Words"}}, "Did you mean 'payoff'"),
        ({"sections": ["payoff", "decision"]}, "is page one"),
        ({"sections": ["payoff", "payoff"]}, "twice"),
        ({"commentary": "x" * 60_000}, "Shorten"),
        ({"brand": {"accent": "red;}"}}, "not a colour"),
        ({"brand": "organization=Acme"}, "Did you mean 'organisation'"),
    ],
)
def test_mistakes(settings, message):
    with pytest.raises(InputError, match=message):
        arranged(**settings)


@pytest.mark.parametrize(
    ("markdown", "html"),
    [
        ("    **Indented**", "<p><strong>Indented</strong></p>"),
        ("<script>x</script>", "<p>&lt;script&gt;x&lt;/script&gt;</p>"),
        ("![A <plot>](https://example.com/plot.png)", "<p>A &lt;plot&gt;</p>"),
        ("[a](javascript:x) [b](notes.txt)", "<p>[a](javascript:x) [b](notes.txt)</p>"),
        ("[a](https://example.com)", '<p><a href="https://example.com">a</a></p>'),
        ("# One\n### Two", "<h3>One</h3>\n<h4>Two</h4>"),
    ],
)
def test_markdown(markdown, html):
    assert markdown_to_html(markdown).strip() == html
