# All 67 paradigms of Warstadt et al. 2020.
source: blimp/*.jsonl
