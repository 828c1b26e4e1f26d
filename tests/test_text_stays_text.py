import csv
from html.parser import HTMLParser

import pandas as pd
import typst
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import ROOT
from rearing.report.markup import escape, table
from rearing.report.tables import write_table_csv, write_table_latex
from rearing.report.typeset import to_html, to_typst

AWKWARD = r'=SUM(1) $x_1^2$ #panic("a") <b>&amp; *b* | `c` \input{d} 5% [e](f) {{ 1 }} @g ~ //h'
TEXT = st.text(
    st.characters(min_codepoint=32, max_codepoint=126) | st.sampled_from("é’\n"), min_size=1, max_size=20
).filter(str.strip)


class Texts(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.texts, self.tags = [], set()
        self.feed(page)

    def handle_data(self, data):
        self.texts += [data] * bool(data.strip())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)


@settings(max_examples=60)
@given(TEXT | st.just(AWKWARD))
def test_in_html_and_typst(text):
    shown = " ".join(text.split())
    markdown = f"{escape(text)}\n\n{table(['head'], [[text]])}"
    page = Texts(to_html(markdown, ROOT, "%BODY%"))
    assert page.texts == [shown, "head", shown]
    assert page.tags == {"p", "div", "table", "thead", "tbody", "tr", "th", "td"}
    # Typst itself checks that the paragraph is that text and nothing else.
    codes = ", ".join(str(ord(character)) for character in shown)
    check = f"""
    #let words(it) = if it.has("text") {{ it.text }} else {{ it.at("children", default: ()).map(words).join() }}
    #assert.eq(words([{to_typst(escape(text)).strip()}]), ({codes},).map(str.from-unicode).join())
    """
    assert typst.compile(
        ((ROOT / "resources/paper/style.typ").read_text() + to_typst(markdown) + check).encode(),
        ignore_system_fonts=True,
    )


def test_in_spreadsheets_and_latex(tmp_path):
    rows = pd.DataFrame({"a_b": [AWKWARD, "-x", "+x", "@x", "null"], "n": [-1.5, 2, 1e-7, None, 0]})
    write_table_csv(rows, tmp_path / "a.csv")
    with (tmp_path / "a.csv").open() as file:
        assert list(csv.reader(file))[1:] == [
            [f"'{AWKWARD}", "-1.5"],
            ["'-x", "2"],
            ["'+x", "1e-07"],
            ["'@x", ""],
            ["null", "0"],
        ]
    write_table_latex(rows, tmp_path / "a.tex")
    latex = (tmp_path / "a.tex").read_text()
    assert r"a\_b" in latex
    assert r"\$x\_1\textasciicircum{}2\$ \#panic" in latex
    assert r"\textbackslash{}input\{d\} 5\%" in latex


def test_in_plot_labels(tmp_path):
    from rearing.report.style import legend, panels

    figure, _ = panels(1, 1)
    legend(figure, [r"$\nonsense{$", "_hidden"])
    figure.savefig(tmp_path / "a.png")
    assert [text.get_text() for text in figure.legends[0].texts] == [r"$\nonsense{$", "_hidden"]
