# Chang et al. 2025. `gap` is the object's; at the level `gapped` the subject is missing too.
source: chang2025/double_gaps.csv
item: "{item_id}"
factors:
  construction: double_gap
  level: {subject_gap=0: control, else: gapped}
  filler: {filler=0: that, else: wh}
  gap: {object_gap=0: no, else: yes}
regions: [prefix, licensor, subj, verb, object, modifier]
final_stop: attached
roles: {filler: licensor, site: object, postgap: modifier}
