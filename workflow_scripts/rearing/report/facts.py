"""All that the paper's templates may quote: numbers, tables, figures, examples and verdicts."""

import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import pandas as pd

from rearing.errors import RearingError
from rearing.io.files import read_json
from rearing.io.spreadsheet import read_written_csv
from rearing.io.stored import read_card, read_measurement, read_metadata
from rearing.report import ledger_tables, reviewed
from rearing.report.competence_figures import suite_title
from rearing.report.edit_counts import before_and_after, edit_table
from rearing.report.examples import example_of
from rearing.report.looks import ENOUGH_SEEDS
from rearing.report.markup import Markdown, escape, listed, readable, table
from rearing.report.numbers import interval, shown, with_unit
from rearing.report.prose import Judged, shared_caveats, tally
from rearing.report.style import short
from rearing.settings import require
from rearing.stats.estimates import Estimate
from rearing.study.captions import EFFECTS
from rearing.study.claims import load_claims
from rearing.study.competence import CONTRASTS, LEARNED, WHOLE_SUITE
from rearing.study.findings import CONTRADICTED, NOT_LEARNED, NOT_RUN, REPLICATED
from rearing.study.setup import OVERVIEW, Setup
from rearing.study.verdicts import SUPPORTED

MOST_EXAMPLES, MOST_HEADLINES = 2, 3
FAMILY_NAMES = {"gpt2": "a GPT-2", "qwen3": "a Qwen3 transformer", "opt": "an OPT transformer", "lstm": "an LSTM"}
OPTIMIZER_NAMES = {"adamw": "AdamW", "muon": "Muon"}


class Facts:
    def __init__(self, root: Path, setups: dict[str, Setup], suites: dict[str, dict[str, Path]]) -> None:
        self.root, self.setups, self.suites = root, setups, suites
        self.drawn: set[str] = set()
        self.said: set[tuple[str, str]] = set()
        self.judged = cache(self._judged)
        self.numbers: dict[str, float] = read_json(root / "numbers.json")
        self.claims = read_written_csv(root / "claims.csv")

    def has(self, name: str) -> bool:
        return name in self.numbers

    def number(self, name: str, digits: int = 2) -> str:
        require("numbers.json", name, self.numbers, "number")
        return shown(self.numbers[name], digits)

    def percent(self, name: str) -> str:
        require("numbers.json", name, self.numbers, "number")
        return f"{100 * self.numbers[name]:.1f}%"

    def rows(self, study: str, name: str) -> pd.DataFrame:
        require(f"The study {study}", name, [*self.setups[study].tables, "claims"], "table")
        return read_measurement(self.root / "analyses" / study / f"{name}.parquet")

    def table(self, rows: pd.DataFrame, **columns: str) -> Markdown:
        """Each keyword names a column and gives its heading. `interval` is the estimate with its interval."""
        if "interval" in columns:
            rows = rows.assign(
                interval=[interval(*row) for row in rows[["estimate", "low", "high"]].itertuples(index=False)]
            )
        if "p_adjusted" in columns:
            rows = rows.assign(p_adjusted=["< 0.001" if p < 0.001 else shown(p, 3) for p in rows["p_adjusted"]])
        cells = rows[list(columns)].astype(object).itertuples(index=False)
        return table(list(columns.values()), ([readable(shown(cell)) for cell in row] for row in cells))

    def _effect(self, study: str, role: str, test: str) -> tuple[Estimate, str]:
        rows = self.rows(study, "effects").query("analysis == 'robust' and deciding").dropna(subset="estimate")
        for row in rows[(rows["role"] == role) & (rows["test"] == test)].itertuples():
            return Estimate(row.estimate, row.low, row.high, row.p_adjusted, row.flag), row.measure
        return Estimate(), ""

    def estimate(self, study: str, role: str, test: str) -> Estimate:
        """Give a row of the table of effects, with its corrected p. If there is none, each comparison with it fails."""
        return self._effect(study, role, test)[0]

    def effect(self, study: str, role: str, test: str, *, turned: bool = False) -> str:
        """Word the same row, with its interval and unit. It is empty if the run has no such estimate."""
        found, measure = self._effect(study, role, test)
        return with_unit(found.scaled(-1 if turned else 1)[:3], measure) if measure else ""

    def mean_of_runs(
        self, study: str, role: str, test: str, on: Sequence[str] = (), off: Sequence[str] = ()
    ) -> tuple[float, int]:
        """Give a test's plain mean over a design's runs with the edits `on`, and none of the factors of those `off`.

        The number of those runs comes second.
        """
        setup = self.setups[study]
        if not (design := setup.design):
            raise RearingError(f"The study {study} has no design.")
        for edit in (*on, *off):
            require(f"The design of {study}", edit, design.names, "edit")
        wanted = dict(map(design.level, on)) | {design.level(edit)[0]: 0 for edit in off}
        numbers = [n for n, row in enumerate(design.rows, 1) if all(row[at] == level for at, level in wanted.items())]
        labels = {member.role: member.label for member in setup.members if member.run.number}
        require(f"The design of {study}", role, labels, "model")
        runs = self.rows(study, setup.contrast_output("runs")).loc[lambda rows: rows["model"] == labels[role]]
        require(f"The study {study}", test, set(runs["contrast"]), "test")
        values = runs.loc[(runs["contrast"] == test) & runs["run"].isin(numbers), "estimate"]
        return values.mean(), len(values)

    def contrasts(self, study: str) -> Markdown:
        """A table of each declared contrast in each model."""
        setup, effects = self.setups[study], self.rows(study, "effects")
        described = self.rows(study, setup.contrast_output("accuracy"))
        rows = effects[effects["test"].isin(described["contrast"])]
        rows = rows[rows["model"].isin(described["model"])] if setup.design else rows
        columns = {"test": "Contrast", "model": "Model", "measure": "Unit", "interval": "Estimate", "p_adjusted": "p"}
        columns |= {"flag": "Caveat"} if rows["flag"].any() else {}
        return self.table(rows.assign(test=rows["test"].map(setup.title_of)), **columns)

    def competence(self, study: str) -> Markdown:
        """A table of each model's mean accuracy on each suite, and of how many tests it has above chance."""
        report, lines = self.rows(study, "competence"), []
        means = report[report["suite"] != CONTRASTS].drop_duplicates(["model", "suite"], keep="last")
        suites = list(dict.fromkeys(means["suite"]))
        for label, own in report[report["test"] != WHOLE_SUITE].groupby("model", sort=False):
            found = 100 * means[means["model"] == label].set_index("suite").reindex(suites)[["estimate", "low", "high"]]
            cells = ["{} [{}, {}]".format(*(shown(value, 1) for value in row)) for row in found.to_numpy()]
            lines.append([readable(label), *cells, f"{(own['status'] == LEARNED).sum()} of {len(own)}"])
        return table(["Model", *(f"{suite_title(suite)} (%)" for suite in suites), "Above chance"], lines)

    def trained_on(self, study: str) -> str:
        """The corpora that its models really read, as in "small GPT-2 and trigram on my texts, 40,000 words"."""
        origins, by_corpus = read_card(self.root / "analyses" / study)["trained_on"], dict[str, list[str]]()
        for label in dict.fromkeys(member.label for member in self.setups[study].members if member.corpus):
            if label in origins:
                by_corpus.setdefault(origins[label], []).append(f"“{readable(label)}”")
        return "; ".join(f"{listed(labels)} on {readable(corpus)}" for corpus, labels in by_corpus.items())

    def corpora(self) -> list[str]:
        """List the labels of the corpora that this run's models were trained on."""
        members = (member for setup in self.setups.values() for member in setup.members)
        return sorted({readable(member.corpus) for member in members if member.corpus})

    def edit_counts(self, study: str) -> Markdown:
        """Tabulate what the study's edits did, unless the paper already has that table, as for a shared design."""
        setup = self.setups[study]
        name = f"edits of {setup.files.get('edits')} {list(setup.files.get('alignments', {}).values())}"
        if "edits" not in setup.contrast_tables or name in self.drawn:
            return Markdown()
        self.drawn.add(name)
        return edit_table(self.rows(study, setup.contrast_output("edits")))

    def edits_at_work(self, study: str) -> Markdown:
        """Show a sentence before and after each edit, if the study has one that the edit touches."""
        setup = self.setups[study]
        files = [self.root / "measurements" / path for path in setup.files.get("illustrations", {}).values()]
        labels = setup.edit_labels | {edit: facts.label for edit, facts in setup.edits.items()}
        return before_and_after(read_measurement(files[0]), labels) if files and files[0].exists() else Markdown()

    def _own_runs(self, study: str) -> pd.DataFrame:
        """Give the finished networks that the study trained. A pilot counts only while there are no others."""
        models, members = self.rows(OVERVIEW, "models").dropna(subset="optimizer"), self.setups[study].members
        runs = [one.run.final.id for one in members if not one.run.pilot] or [one.run.final.id for one in members]
        return models[models["run"].isin(runs)]

    def networks(self, study: str) -> str:
        """Describe each of its networks closely enough to be built again, with the config."""
        sentences, runs = [], self._own_runs(study)
        for label, own in runs.groupby("model", sort=False):
            run, family = own.iloc[0], FAMILY_NAMES.get(own["family"].iloc[0], own["family"].iloc[0])
            passes = "once" if run["epochs"] == 1 else f"{run['epochs']:g} times"
            name = f"“{readable(label)}”" if runs["model"].nunique() > 1 else "The network"
            sentences.append(
                f"{name} is {family} of {short(run['parameters'])} parameters. It reads its text "
                f"{passes}, with {OPTIMIZER_NAMES[run['optimizer']]} at a learning rate of {run['learning_rate']:g}."
            )
        return " ".join(sentences)

    def hours(self, study: str) -> float:
        """Give the hours that its networks took to train, each on one core or GPU. It is NaN if any is unknown."""
        # No table holds a time, since the same runs must give the same tables.
        curves = self.setups[OVERVIEW].files["curves"]
        cards = (read_metadata(self.root / "measurements" / curves[run]) for run in self._own_runs(study)["run"])
        return sum(card.get("made_by", {}).get("seconds", math.nan) for card in cards) / 3600

    def mixed_precisions(self, study: str) -> str:
        """Of its design's runs, as in "16 in float32 and 8 in bfloat16". It is empty if they all had the same."""
        models = self.rows(OVERVIEW, "models")
        own = models["run"].isin([member.run.final.id for member in self.setups[study].members if member.run.design])
        counts = models.loc[own, "precision"].value_counts()
        return listed([f"{count} in {name}" for name, count in counts.items()]) if len(counts) > 1 else ""

    def has_seeds(self, study: str, role: str) -> bool:
        """Whether a network that is trained here has enough of them for the paper's body."""
        return self.setups[study].seeds_of(role) >= ENOUGH_SEEDS

    def examples(self, study: str, *contrasts: str) -> Markdown:
        """Of these contrasts, or of the first on each suite. Other people's sentences are not reprinted."""
        known, files = self.setups[study].study.contrasts, self.suites.get(study, {})
        for name in contrasts:
            require(f"The study {study}", name, known, "contrast")
        firsts = {contrast.suite: name for name, contrast in reversed(known.items()) if contrast.suite in files}
        names = contrasts or [name for name in known if name in firsts.values()][:MOST_EXAMPLES]
        wanted = (known[name] for name in names if known[name].suite in files)
        return Markdown("\n".join(example_of(contrast, files[contrast.suite]) for contrast in wanted))

    def figure(self, study: str, name: str, see: str = "") -> Markdown:
        """`see` is a sentence that opens its caption, and says what this run's figure shows."""
        if not (caption := self.setups[study].figures.get(name)):
            raise RearingError(f"The study {study} has no figure {name} in this run.")
        self.drawn.add(f"{study}_{name}")
        return Markdown(f"![{escape(f'{see} {caption}')}]({study}_{name})\n")

    def other_figures(self, study: str) -> Markdown:
        """Those that are not yet in the paper."""
        names = [name for name in self.setups[study].figures if f"{study}_{name}" not in self.drawn]
        return Markdown("\n".join(self.figure(study, name) for name in names))

    def cross_figure(self, design: str) -> Markdown:
        return Markdown(f"![{escape(EFFECTS)}](design_{design})\n")

    def _judged(self, *studies: str) -> list[Judged]:
        """Each claim, and each of its lettered parts."""
        found = []
        for study in (study for study in studies if (self.root / "analyses" / study / "claims.parquet").exists()):
            for (number, part), both in self.rows(study, "claims").groupby(["claim", "part"]):
                last = both.iloc[-1]
                size = with_unit(last[["estimate", "low", "high"]], last.get("measure", ""))
                about = (last["statement"], bool(last["published"]), list(both["verdict"]), size)
                checks = (
                    last["checks"],
                    tuple(last["caveats"].splitlines()),
                    last["would_decide"],
                    min(both["counted"]),
                )
                found.append(Judged(f"{number}{part}", *about, *checks, last["finding"]))
        return found

    def claim(self, study: str, number: int | str) -> Judged | None:
        """A lettered part is there only where its model was scored."""
        found = next((one for one in self.judged(study) if one.number == str(number)), None)
        if not found and str(number).isdigit():
            raise RearingError(f"The study {study} has no claim {number}.")
        return found

    def verdict(self, study: str, number: int | str) -> str:
        return found.verdict if (found := self.claim(study, number)) else NOT_RUN

    def say(self, study: str, number: int | str, clause: str, otherwise: str = "", **options: bool) -> Markdown:
        """A sentence that follows the verdict. See `Judged.sentence`. What is not learned is said once."""
        found = self._with_new_caveats(study, number, brief=options.get("brief", False))
        return found.sentence(clause, otherwise, **options) if found else Markdown()

    def state(self, study: str, number: int | str, *, brief: bool = False, caveats: bool = True) -> Markdown:
        """Give the estimate that decides a claim as one plain sentence, and then its verdict."""
        if not (found := self._with_new_caveats(study, number, brief=brief or not caveats)):
            return Markdown()
        return (found if caveats else found._replace(caveats=())).stated(brief=brief)

    def caveats(self, study: str, *numbers: int | str) -> Markdown:
        """Give each caveat of these claims once, for claims that were stated without them."""
        return shared_caveats([one for number in numbers if (one := self.claim(study, number))])

    def holds(self, study: str, *numbers: int | str) -> bool:
        """Tell whether each of these claims has passed, with all its checks."""
        return all(self.verdict(study, number) in (REPLICATED, SUPPORTED) for number in numbers)

    def _with_new_caveats(self, study: str, number: int | str, *, brief: bool) -> Judged | None:
        if not (found := self.claim(study, number)):
            return None
        new = tuple(one for one in found.caveats if (study, one) not in self.said or found.outcome != NOT_LEARNED)
        self.said.update((study, one) for one in new if not brief)
        return found._replace(caveats=new)

    def changes(self, study: str) -> str:
        """Say which verdicts the checks changed."""
        return reviewed.changes(self.rows(study, "claims")) if self.judged(study) else ""

    def before_and_after(self, study: str) -> Markdown:
        return reviewed.before_and_after(self.rows(study, "claims"))

    def _of_the_checks(self, study: str, name: str) -> pd.DataFrame | None:
        setup = self.setups[study]
        return self.rows(study, setup.contrast_output(name)) if name in setup.review_tables else None

    def parts(self, study: str) -> Markdown:
        return Markdown() if (rows := self._of_the_checks(study, "checks")) is None else reviewed.parts(rows)

    def spillover(self, study: str) -> Markdown:
        return Markdown() if (rows := self._of_the_checks(study, "spillover")) is None else reviewed.spillover(rows)

    def largest_spillover(self, study: str) -> str:
        return "" if (rows := self._of_the_checks(study, "spillover")) is None else reviewed.largest_spillover(rows)

    def tally(self, *studies: str, published: bool | None = None) -> str:
        """Of all claims, or only of those that are published, or only of predictions."""
        whole = [one for one in self.judged(*studies) if one.number.isdigit()]
        return tally([one for one in whole if published in (None, one.is_published)])

    def headline(self, study: str) -> Markdown:
        """Give the first findings that have passed, and the count of all verdicts, for a study with no `summary`."""
        held = (one for one in self.judged(study) if one.number.isdigit() and self.holds(study, one.number))
        found = [one.stated(brief=True) for one in held if not one.counted][:MOST_HEADLINES]
        return Markdown("".join(found) * self.setups[study].study.is_declared + escape(self.tally(study)))

    def how_many_hold(self, *studies: str) -> str:
        """Say how many of the tested claims hold under both analyses, with each contrast counted once."""
        tested = [one for one in self.judged(*studies) if one.number.isdigit() and one.was_tested and not one.counted]
        held = sum(one.outcome in (REPLICATED, SUPPORTED) for one in tested)
        if not tested:
            return "This run has the models and data to test none of their claims."
        failed = sum(one.outcome == CONTRADICTED for one in tested)
        rest = f", {failed} {'is' if failed == 1 else 'are'} contradicted" * bool(failed)
        rest += ", and the rest stay open" * (held + failed < len(tested))
        return (
            f"Of the {len(tested)} claims that we can test, {held} hold{'s' * (held == 1)} under both analyses{rest}."
        )

    def deviations(self, study: str) -> list[str]:
        return load_claims(path).deviations if (path := self.setups[study].study.file("claims.yaml")) else []

    def findings(self, study: str) -> Markdown:
        """A list of the claims that were tested."""
        tested = (one for one in self.judged(study) if one.number.isdigit() and one.was_tested)
        return Markdown("".join(f"- {one.in_full}\n" for one in tested))

    def predictions(self, study: str) -> Markdown:
        """List the study's claims, as they were stated."""
        whole = (one for one in self.judged(study) if one.number.isdigit())
        return Markdown("".join(f"- Claim {one.number}: {escape(one.statement)}\n" for one in whole))

    def untested(self, study: str) -> str:
        tested = {row["claim"].split()[0] for row in ledger_tables.tested_rows(self.claims, study)}
        numbers = [one.number for one in self.judged(study) if one.number.isdigit() and one.number not in tested]
        return f"Claim{'s' * (len(numbers) > 1)} {listed(numbers)} cannot be tested in this run." if numbers else ""

    def ledger(self, study: str) -> Markdown:
        is_declared = study in self.setups and self.setups[study].study.is_declared
        return ledger_tables.ledger(ledger_tables.tested_rows(self.claims, study), in_words=is_declared)

    def side_by_side(self, study: str) -> Markdown:
        return ledger_tables.side_by_side(self.rows(study, "claims"), self.setups[study].study.analyses)
