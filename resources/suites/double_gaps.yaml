# One filler and up to two gaps. `gap` is the object's; at the level `gapped` the subject is missing too.
# Model-written, and not normed on people.
table: words/transitive.tsv
cross:
  level: [control, gapped]
  filler: [that, wh]
  gap: [no, yes]
factors: {construction: double_gap}
regions:
  prefix: "{prefix}"
  filler: {filler=that: that, else: who}
  subject: {level=control: "{subject}"}
  verb: "{verb}"
  object: {gap=no: "{object}"}
  continuation: "{continuation}"
final_stop: attached
roles: {filler: filler, site: object, postgap: continuation}
