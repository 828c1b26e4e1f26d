# Wilcox, Futrell & Levy's later study.
source: wilcox2024/suites/islands_wh.csv
factors:
  construction: wh_island
  level: {condition=*_nocomp: control, condition=*_that: that, else: whether}
  filler: {condition=what_*: wh, else: that}
  gap: {condition=*_gap|*_gap_*: yes, else: no}
regions: [prefix, compl, subj, compl_2, embed_subj, embed_verb, embed_obj, continuation]
final_stop: spaced
roles: {filler: compl, site: embed_obj, postgap: continuation}
