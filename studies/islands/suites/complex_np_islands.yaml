# An object gap in a relative clause headed by *that* or *who*. The control embeds as deeply, under a bridge verb.
# Model-written, and not normed on people.
table: words/relative.tsv
cross:
  level: [control, that, wh]
  filler: [that, wh]
  gap: [no, yes]
factors: {construction: complex_np_island}
regions:
  prefix: "{prefix}"
  filler: {filler=that: that, else: what}
  matrix: {level=control: "{subject} {bridge}", else: "{subject} {matrix_verb}"}
  head: "{head}"
  relativizer: {level=that: that, level=wh: who}
  verb: "{verb}"
  object: {gap=no: "{object}"}
  continuation: "{continuation}"
final_stop: attached
roles: {filler: filler, site: object, postgap: continuation}
