# People's passive drop for each verb: the mean rating of its actives less that of its passives, on a scale of 0 to 100.
# `log_ratio` is ln(actives / passives) in the corpus of their models.
# The ratings and counts are Leong & Linzen's. The values are digitised from the figures of their follow-up (November 2025).
approximated: {lemma: approximate, drop: 2.24, log_ratio: 1.442}
benefited: {lemma: benefit, drop: 13.06, log_ratio: 4.038}
carried: {lemma: carry, drop: 5.09, log_ratio: 1.256}
cost: {lemma: cost, drop: 71.79, log_ratio: 5.282}
discharged: {lemma: discharge, drop: 0.38, log_ratio: -0.925}
dropped: {lemma: drop, drop: 6.65, log_ratio: 1.057}
earned: {lemma: earn, drop: 21.68, log_ratio: 2.932}
emanated: {lemma: emanate, drop: 14.23, log_ratio: 2.303}
emitted: {lemma: emit, drop: 3.36, log_ratio: 1.507}
fetched: {lemma: fetch, drop: 31.49, log_ratio: 1.942}
heard: {lemma: hear, drop: 9.11, log_ratio: 1.757}
helped: {lemma: help, drop: 4.45, log_ratio: 3.421}
hit: {lemma: hit, drop: 10.65, log_ratio: 1.341}
knew: {lemma: know, drop: 18.36, log_ratio: 1.886}
lasted: {lemma: last, drop: 86.71, log_ratio: 5.197}
liked: {lemma: like, drop: 20.59, log_ratio: 4.727}
matched: {lemma: match, drop: 14.84, log_ratio: 1.655}
mirrored: {lemma: mirror, drop: 17.22, log_ratio: 2.139}
profited: {lemma: profit, drop: 25.51, log_ratio: 3.555}
pushed: {lemma: push, drop: 11.42, log_ratio: 1.257}
radiated: {lemma: radiate, drop: 15.45, log_ratio: 2.185}
remembered: {lemma: remember, drop: 22.73, log_ratio: 2.177}
required: {lemma: require, drop: 42.14, log_ratio: 0.932}
resembled: {lemma: resemble, drop: 42.55, log_ratio: 7.225}
saw: {lemma: see, drop: 12.16, log_ratio: 1.882}
strengthened: {lemma: strengthen, drop: 7.24, log_ratio: 1.323}
took: {lemma: take, drop: 48.56, log_ratio: 2.093}
washed: {lemma: wash, drop: 10.14, log_ratio: 0.474}
