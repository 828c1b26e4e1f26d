# Wilcox, Futrell & Levy's later study.
source: wilcox2024/suites/basic_*.csv
condition: "{file}_{condition}"
factors:
  construction: {file=basic_subject: subject, file=basic_object: object, else: pp}
  level: control
  filler: {condition=what_*: wh, else: that}
  gap: {condition=*_gap|*_gap_*: yes, else: no}
regions: [prefix, comp, apposotive, np1, verb, np2, prep, np3, end]
final_stop: spaced
roles:
  filler: comp
  site: {construction=subject: np1, construction=object: np2, else: np3}
  postgap: {construction=subject: verb, construction=object: prep, else: end}
