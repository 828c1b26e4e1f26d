# A gap in subject position. An aside keeps the filler out of an n-gram's reach.
# Model-written, and not normed on people.
table: words/transfer.tsv
cross:
  filler: [that, wh]
  gap: [no, yes]
factors: {construction: subject, level: control}
regions:
  prefix: "{prefix}"
  filler: {filler=that: "that,", else: "who,"}
  aside: "{continuation},"
  subject: {gap=no: "{subject}"}
  verb: "{verb}"
  rest: "{object} to {goal}"
final_stop: attached
roles: {filler: filler, site: subject, postgap: verb}
