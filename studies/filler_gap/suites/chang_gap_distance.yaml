# Chang et al. 2025. Their IO is the poster's PP.
source: chang2025/gap_distance.csv
item: "{item_id}"
factors:
  construction: {gap_position=DO: object, else: pp}
  level: {gap_distance=null: control, else: "{gap_distance}"}
  filler: {filler=0: that, else: wh}
  gap: {gap=0: no, else: yes}
regions: [prefix, licensor, subj, modifier, verb, object, prep, goal, temp_mod]
final_stop: attached
roles:
  filler: licensor
  intervener: modifier
  site: {construction=object: object, else: goal}
  postgap: {construction=object: prep goal, else: temp_mod}
