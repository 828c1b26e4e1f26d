"""Write tests/fixtures/peer_scores.json, so that the tests can hold our scores against the peers' without them."""

import json
from pathlib import Path

from benchmarks.blimp import harness_bits, read_pairs
from benchmarks.masked import VARIANTS, minicons_bits, open_peer
from benchmarks.timing import experiment
from rearing.sources.hub import locate

SENTENCES = [
    "The traveler lost the souvenir.",
    "Zoë's xylophones weren't unreasonably out-of-tune, were they?",
    "Moles dig.",
    "It cost $3,141.59 in Ouagadougou",
    "What did the hippopotamus think that the keeper had brought?",
]


def main() -> None:
    bert, gpt2 = (locate(experiment("demo").pretrained(name)) for name in ("bert", "gpt2"))
    peer, pairs = open_peer(bert), read_pairs(1)
    bits = harness_bits(gpt2, 8)([pair[f"sentence_{side}"] for pair in pairs for side in ("good", "bad")])
    scores = {
        "minicons": {pll: dict(zip(SENTENCES, minicons_bits(peer, SENTENCES, pll), strict=True)) for pll in VARIANTS},
        "harness": {pair["UID"]: bits[2 * index : 2 * index + 2] for index, pair in enumerate(pairs)},
    }
    rounded = json.loads(json.dumps(scores), parse_float=lambda text: round(float(text), 5))
    Path("tests/fixtures/peer_scores.json").write_text(json.dumps(rounded, ensure_ascii=False) + "\n", encoding="utf-8")
