# Wilcox, Futrell & Levy's later study.
source: wilcox2024/suites/islands_adjunct.csv
factors:
  construction: adjunct_island
  level: {condition=*_gram: control, else: back}
  filler: {condition=what_*: wh, else: that}
  gap: {condition=*_gap|*_gap_*: yes, else: no}
regions: [prefix, compl, adj_setup, temporal, subj, modifier, verb, obj, continuation]
final_stop: spaced
roles: {filler: compl, site: obj, postgap: continuation}
