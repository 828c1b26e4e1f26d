# A gap inside an object, and inside a subject. The same words follow the gap in both.
# Model-written, and not normed on people.
table: words/picture.tsv
cross:
  level: [control, subject]
  filler: [that, wh]
  gap: [no, yes]
factors: {construction: subject_island}
regions:
  prefix: "{prefix}"
  filler: {filler=that: that, else: who}
  matrix: {level=control: "{subject} {verb}"}
  noun_phrase: "{noun_phrase}"
  complement: {gap=no: "{complement}"}
  continuation: "{continuation}"
  predicate: {level=subject: "{predicate}"}
final_stop: attached
roles: {filler: filler, site: complement, postgap: continuation}
