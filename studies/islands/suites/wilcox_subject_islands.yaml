# Wilcox, Futrell & Levy's later study.
source: wilcox2024/suites/islands_subject.csv
factors:
  construction: subject_island
  level: {condition=*_obj: control, else: subject}
  filler: {condition=what_*: wh, else: that}
  gap: {condition=*_gap|*_gap_*: yes, else: no}
regions: [prefix, compl, subj, np, obj, continuation]
final_stop: spaced
roles: {filler: compl, site: obj, postgap: continuation}
