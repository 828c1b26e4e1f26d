"""A study's slice of the config, and the names of what it writes. The Snakefile reads this, so it stays light."""

from typing import Any, NamedTuple

from rearing.config.base import Settings
from rearing.workflow.runs import Run

ISLAND_EXPERIMENTS = (
    *("flexibility", "intervening", "double_gap", "wh_island"),
    *("adjunct_island", "complex_np_island", "subject_island"),
)


class Outputs(NamedTuple):
    tables: tuple[str, ...]
    figures: dict[str, str]  # with their captions


OUTPUTS = {
    "overview": Outputs(
        ("corpora", "models", "training", "benchmarks"),
        {"training": "Held-out loss in training. Losses are comparable only between models that share a tokenizer."},
    ),
    "filler_gap": Outputs(
        ("fits", "effects", "verdicts", "means", "learning"),
        {
            "local": "The poster's Figure 1: licensing scores by the local measure, with 95% intervals over items.",
            "global": "The poster's Figure 2: licensing scores by the global measure, with 95% intervals over items.",
            "double_gaps": "The poster's Figure 3: global surprisal by the number of gaps that no filler licenses.",
            "robust": "Licensing scores in the fixed post-gap region, with 95% intervals over items and seeds.",
            "learning": "Licensing of an object gap, in the post-gap region, against the words seen in training.",
        },
    ),
    "islands": Outputs(
        ("fits", "effects", "verdicts", "means"),
        {
            name: f"{title}: licensing scores by each measure, with 95% intervals over items and seeds."
            for name, title in zip(
                ISLAND_EXPERIMENTS,
                (
                    *("Subject, object and PP gaps", "Intervening material", "One gap for one filler", "Wh-islands"),
                    *("Adjunct islands", "Complex NP islands", "Subject islands"),
                ),
                strict=True,
            )
        },
    ),
    "passives": Outputs(
        ("verbs", "classes", "fits", "effects", "frequency", "ratings"),
        {
            "classes": "Passive drop by verb class, with 95% intervals over verbs and seeds, and a dot for each verb.",
            "people": "Each verb's passive drop against people's, digitised from Leong & Linzen's figures.",
            "correlations": "Correlations with people's digitised drops, with 95% intervals over verbs and seeds.",
            "frequency": "Passive drop against the ratio of actives to passives in the model's training corpus.",
        },
    ),
    "aann": Outputs(
        ("arms", "effects", "edits"),
        {
            "orders": "Experiment 1: accuracy on each word order, after training on each corpus. Chance is 20%.",
            "ablations": "Experiment 2: mean SLOR of well-formed AANNs after each ablation.",
            "variability": "Experiment 3: mean SLOR after seeing the less or the more varied half of the AANNs.",
            "foils": "The margin of a well-formed AANN over each corruption, by SLOR and by log-probability.",
        },
    ),
    "hierarchy": Outputs(
        ("probes", "conditions", "verbs", "layers", "effects", "trees"),
        {
            "uuas": "UUAS of the probe at each layer, on the treebank's test set, with its baselines.",
            "distances": "Probed distance from the wh-word to its verb at matched linear distance, by matrix verb.",
            "layers": "Each contrast at each layer, beside the null models, with 95% intervals over matrix verbs.",
            "trees": "Gold trees (above) and the probe's spanning trees (below), for one question of each condition.",
        },
    ),
    "own": Outputs(
        ("effects", "fits", "means", "accuracy", "learning", "human"),
        {
            "contrasts": "Each contrast in each model, with 95% intervals over items and seeds.",
            "regions": "Mean surprisal of each region in each condition.",
            "learning": "Each contrast against the words seen in training.",
        },
    ),
}


class Member(Settings):
    role: str
    label: str
    run: Run
    corpus: str | None = None  # its label


class Brief(Settings):
    name: str
    kind: str  # a key of OUTPUTS
    scale: str
    settings: dict[str, Any] = {}
    members: list[Member] = []
    suites: list[str] = []
    # Under measurements/, by purpose and then by name.
    files: dict[str, dict[str, str]] = {}
    labels: dict[str, str] = {}  # of edits

    @property
    def outputs(self) -> Outputs:
        return OUTPUTS[self.kind]

    @property
    def inputs(self) -> list[str]:
        scores = [member.run.scores for member in self.members] if self.suites or self.kind == "overview" else []
        return list(dict.fromkeys([*scores, *(path for paths in self.files.values() for path in paths.values())]))
