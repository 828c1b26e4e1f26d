# Chang et al. 2025. In items 2 to 20 the condition without a filler has no complementizer at all.
source: chang2025/wh_islands.csv
item: "{item_id}"
factors:
  construction: wh_island
  level: {comp_type=null: control, else: "{comp_type}"}
  filler: {filler=0: that, else: wh}
  gap: {gap=0: no, else: yes}
regions: [prefix, filler_word, subj1, verb1, comp, subj2, embed_verb, obj, cont]
final_stop: attached
roles: {filler: filler_word, site: obj, postgap: cont}
