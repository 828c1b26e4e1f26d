# Wilcox, Futrell & Levy's later study. One to four embeddings; the column of the object has no header.
source: wilcox2024/suites/embed?.csv
condition: "{file}_{condition}"
factors:
  construction: embedding
  level: {file=embed1: control, else: "{file}"}
  filler: {condition=what_*: wh, else: that}
  gap: {condition=*_gap|*_gap_*: yes, else: no}
regions: [prefix, comp, embedding, subj, verb, column_8, continuation]
final_stop: spaced
roles: {filler: comp, site: column_8, postgap: continuation}
