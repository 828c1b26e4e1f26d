# I know what the old man had found __ in the garden. Five words part the filler from the gap, so no 5-gram sees both.
# Model-written, from words that are single tokens of the laptop corpus, and not normed on people.
table: words/questions.tsv
cross:
  filler: [that, wh]
  gap: [no, yes]
regions:
  prefix: "{prefix}"
  filler: {filler=that: that, else: what}
  clause: "{subject} had {verb}"
  object: {gap=no: "{object}"}
  preposition: "{preposition}"
  place: "{place}."
