# An object gap in a clause with no complementizer, with *that*, and with *whether*.
# Model-written, and not normed on people.
table: words/embedded.tsv
cross:
  level: [control, that, whether]
  filler: [that, wh]
  gap: [no, yes]
factors: {construction: wh_island}
regions:
  prefix: "{prefix}"
  filler: {filler=that: that, else: what}
  bridge: "{subject} {bridge}"
  complementizer: {level=that|whether: "{level}"}
  subject: "{embedded_subject}"
  verb: "{verb}"
  object: {gap=no: "{object}"}
  continuation: "{continuation}"
final_stop: attached
roles: {filler: filler, site: object, postgap: continuation}
