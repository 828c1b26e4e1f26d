# Object and PP gaps, over 0, 3-5, 6-8 and 9-12 intervening words.
# Model-written, and not normed on people.
table: words/transfer.tsv
cross:
  construction: [object, pp]
  level: [control, short, medium, long]
  filler: [that, wh]
  gap: [no, yes]
regions:
  prefix: "{prefix}"
  filler: {filler=that: that, construction=object: what, else: who}
  subject: "{subject}"
  modifier: {level=short: "{short}", level=medium: "{medium}", level=long: "{long}"}
  verb: "{verb}"
  object: {gap=yes construction=object: "", else: "{object}"}
  preposition: to
  goal: {gap=yes construction=pp: "", else: "{goal}"}
  continuation: "{continuation}"
final_stop: attached
roles:
  filler: filler
  intervener: modifier
  site: {construction=object: object, else: goal}
  postgap: {construction=object: preposition goal, else: continuation}
