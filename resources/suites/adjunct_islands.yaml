# An object gap in a complement clause, and in an adjunct after or before its main clause.
# At each level, four words stand between the filler and the subject of the clause with the gap.
# Model-written, and not normed on people.
table: words/adjunct.tsv
cross:
  level: [control, back, front]
  filler: [that, wh]
  gap: [no, yes]
factors: {construction: adjunct_island}
regions:
  prefix: "{prefix}"
  filler: {filler=that: that, else: what}
  main_before: {level=control: "{bridge}", level=back: "{main_clause}", level=front: "{time}"}
  conjunction: {level=control: that, else: "{conjunction}"}
  subject: "{subject}"
  verb: "{verb}"
  object: {gap=no: "{object}"}
  continuation: "{continuation}"
  main_after: {level=front: "{main_clause}"}
final_stop: attached
roles: {filler: filler, site: object, postgap: continuation}
