# Chang et al. 2025. The file's `front` rows repeat its `back` rows; the main clause moves to the end here.
source: chang2025/adjunct_islands.csv
item: "{item_id}"
factors:
  construction: adjunct_island
  level: {adjunct_type=null: control, else: "{adjunct_type}"}
  filler: {filler=0: that, else: wh}
  gap: {gap=0: no, else: yes}
regions:
  prefix: "{prefix}"
  filler_word: "{filler_word}"
  adjunct_trigger: {level=front: "", else: "{adjunct_trigger}"}
  prep: "{prep}"
  subj: "{subj}"
  mod: "{mod}"
  verb: "{verb}"
  obj: "{obj}"
  cont: "{cont}"
  moved_trigger: {level=front: "{adjunct_trigger}"}
final_stop: attached
roles: {filler: filler_word, site: obj, postgap: cont}
