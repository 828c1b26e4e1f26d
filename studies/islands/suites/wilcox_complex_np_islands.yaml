# Wilcox, Futrell & Levy's later study.
source: wilcox2024/suites/islands_cnp.csv
factors:
  construction: complex_np_island
  level: {condition=*_obj: control, condition=*_that: that, else: wh}
  filler: {condition=what_*: wh, else: that}
  gap: {condition=*_gap|*_gap_*: yes, else: no}
regions: [prefix, compl, subj, modifier, verb, obj, rc_cmpl, rc_verb, rc_obj, continuation]
final_stop: spaced
roles: {filler: compl, site: rc_obj, postgap: continuation}
