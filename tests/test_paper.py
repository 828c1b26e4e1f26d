"""The paper of a planted world: its prose, examples and figures; and its Markdown and macros."""

import re
import shutil
from functools import cache

import pytest
import typst
from pypdf import PdfReader

import planted_designs
from helpers import ROOT, experiment_of
from reading import body_pages, identifiers
from rearing.errors import RearingError
from rearing.experiment.setups import paper_contents, study_setups
from rearing.report.analyse import analyse_study
from rearing.report.comparison import compare_with_published
from rearing.report.ledger import collect_claims
from rearing.report.paper import write_paper
from rearing.report.plot import plot_study
from rearing.report.prose import Judged, tally
from rearing.report.tables import write_macros
from rearing.report.typeset import to_html, to_text, to_typst
from rearing.study.settings import Paper
from rearing.study.setup import OVERVIEW

STUDY = "wh_exposure"


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    @cache
    def analysed(kind):
        root, experiment = tmp_path_factory.mktemp(kind), experiment_of(scale="laptop", run=[STUDY])
        overview = study_setups(experiment)[OVERVIEW]
        setup = planted_designs.wh_exposure(root / "measurements", kind)
        setups = {STUDY: setup, OVERVIEW: overview.but(members=setup.members, files={}, suites={})}
        for one in setups.values():
            analyse_study(one, root)
        plot_study(setup, root / "analyses" / STUDY)
        ledger = (root / name for name in ("claims.csv", "numbers.json", "numbers.tex"))
        collect_claims([root / "analyses" / name for name in setups], *ledger)
        compare_with_published(setups, root / "tables/published.csv", root / "figures/a.pdf", root / "figures/a.png")
        return root, paper_contents(experiment, setups)

    return analysed


@pytest.fixture
def paper(world, tmp_path):
    """Gives the PDF. `added` goes at the end of the study's section."""

    def write(kind="published", added="", **changes):
        root, contents = world(kind)
        folder = shutil.copytree(ROOT / "studies" / STUDY, tmp_path / STUDY, dirs_exist_ok=True)
        with (folder / "section.md").open("a") as section:
            section.write(f"\n\n{added}\n")
        setup = contents.setups[STUDY]
        setups = contents.setups | {STUDY: setup.but(study=setup.study.but(folder=folder))}
        write_paper(contents.but(setups=setups, **changes), root / "paper.pdf", root / "paper.html")
        return root / "paper.pdf"

    return write


def text_of(pdf):
    return " ".join(" ".join(body_pages(pdf)).replace("\xad\n", "").split())


def page_of(pdf):
    return " ".join(pdf.with_suffix(".html").read_text().partition("</style>")[2].split())


def test_the_prose_follows_the_planted_verdicts(paper):
    found, opposite = (page_of(paper(kind)) for kind in ("published", "reversed"))
    for sentence in (
        "Removing embedded wh-questions lowered licensing by 2.00 bits [",
        "A small model that meets far fewer",
    ):
        assert sentence in found
        assert sentence not in opposite
    assert re.search(
        r"Removing embedded wh-questions raised licensing by 2.00 bits \[.{,12}] \(claim 1, contradicted", opposite
    )
    assert "the reverse of" not in found
    assert ("all are supported" in found, "contradicted" in found) == (True, False)
    assert "Of 4 predictions, 1 is supported and 3 are contradicted. The one control is contradicted." in opposite


def test_it_gives_the_verdicts_before_and_after_the_checks(paper):
    page = page_of(paper("unlearned"))
    assert "The unedited model lacks the preference, so we cannot tell whether a small model" in page
    assert page.count("The unedited model lacks the preference: −") == 2 + 5  # once a contrast, and in each note
    assert "had been analysed. Before the checks, claims 1, 2, 4 and 5 were supported, and are now not learned" in page
    assert "Failed: learned" in page
    assert "A model that has the preference would decide it" in page


@pytest.mark.parametrize("added", ["", '{% include "design.md" %}'])
def test_a_design_is_described_once_whatever_its_section_says(paper, added):
    page = page_of(paper(added=added))
    assert page.count("each trained from scratch with a seed of its own") == 1
    assert "its intervals are 97% ones (Pocock 1977)." in page


def test_it_says_when_a_design_pools_runs_of_two_precisions(paper):
    assert re.search(r"different precisions \(\d+ in float32 and 3 in bfloat16\)", page_of(paper("published")))
    assert "precisions" not in page_of(paper("reversed"))


@pytest.mark.parametrize(
    ("verdicts", "start"),
    [
        (["replicated"] * 2, "Moles dig (claim 1, replicated)."),
        (["inconclusive"], "It remains open whether moles dig"),
        (["not run", "inconclusive"], "It remains open whether moles dig"),
        (["replicated", "contradicted"], "The two analyses differ on whether moles dig"),
    ],
)
def test_a_sentence_says_no_more_than_its_verdict(verdicts, start):
    assert Judged("1", "", True, verdicts, "").sentence("moles dig").startswith(start)


def test_a_claim_that_was_not_run_is_counted_and_not_asserted():
    untested, held = (Judged("1", "", True, [verdict], "") for verdict in ("not run", "replicated"))
    assert untested.sentence("moles dig") == ""
    assert tally([untested, held]) == "Of 2 published claims, this run can test 1: 1 is replicated."


def test_an_identifier_in_the_body_or_a_figure_is_found(paper):
    assert identifiers(pdf := paper()) == set()
    assert "Licensing in matrix questions" in text_of(pdf)  # only a figure says so
    assert identifiers(paper(added="The suite gap_distance is long.")) == {"gap_distance"}


@pytest.mark.parametrize(
    ("added", "message"),
    [
        ("As in [@nobody2020].", r"section.md: there is no entry of references.bib called 'nobody2020'"),
        ("See [](#nowhere).", "no figure or example called 'nowhere'"),
        ('{{ facts.number("nothing") }}', r"section.md cannot be filled in: .*no number 'nothing'"),
        ("{{ facts.say(study, 9, 'it holds') }}", "has no claim 9"),
    ],
)
def test_what_leads_nowhere_is_refused(paper, added, message):
    with pytest.raises(RearingError, match=message):
        paper(added=added)


def test_it_has_its_parts_in_order_under_its_own_title(paper):
    pdf = paper(paper=Paper(title="Moles & gaps", authors=["A. Mole", "B. Vole"]))
    page = page_of(pdf)
    parts = ["<h1>Moles &amp; gaps", "A. Mole and B. Vole", *(f"<h2>{h}" for h in ("Abstract", "Introduction"))]
    parts += [
        "questions such as (1)",
        'class="example"',
        *(f"<h2>{h}" for h in ("Discussion", "References", "Appendix")),
    ]
    places = list(map(page.index, parts))
    assert places == sorted(places)
    assert PdfReader(pdf).metadata.title == "Moles & gaps"


def test_code_links_and_numbered_lists_reach_the_pdf(tmp_path):
    markdown = "3. Run `a_b()`.\n4. Read [the page](https://example.org/a).\n\n```\nx = [1]\n```\n"
    (tmp_path / "a.pdf").write_bytes(typst.compile(to_typst(markdown).encode(), ignore_system_fonts=True))
    (page,) = PdfReader(tmp_path / "a.pdf").pages
    assert "".join(page.extract_text().split()) == "3.Runa_b().4.Readthepage.x=[1]"
    assert [link.get_object()["/A"]["/URI"] for link in page["/Annots"]] == ["https://example.org/a"]
    assert '<ol start="3">' in to_html(markdown, tmp_path, "%BODY%")


def test_the_terminal_quotes_what_the_paper_sets_in_italics():
    assert to_text(r"Without *an* it is **less** sure of \*a act\*.") == "Without “an” it is less sure of *a act*."


def test_each_number_and_verdict_is_a_macro(tmp_path):
    claim = {"study": "s", "claim": "2 (robust)", "verdict": "supported", "estimate": 1.234, "low": -0.01, "high": None}
    write_macros({"s.words": 12345, "s.a_b%": 0.5}, [claim], tmp_path / "numbers.tex")
    assert (tmp_path / "numbers.tex").read_text().splitlines()[4:] == [
        r"\rearingdefine{s.a_b-}{\ensuremath{0.50}}",
        r"\rearingdefine{s.a_b-.percent}{\ensuremath{50}}",
        r"\rearingdefine{s.words}{\ensuremath{12{,}345}}",
        r"\rearingdefine{s.claim2.robust.verdict}{supported}",
        r"\rearingdefine{s.claim2.robust.estimate}{\ensuremath{1.23}}",
        r"\rearingdefine{s.claim2.robust.low}{\ensuremath{-0.010}}",
    ]
