# What had the old man found __ in the garden? The same words as in embedded_questions, and as model-written.
table: words/questions.tsv
cross:
  filler: [none, wh]
  gap: [no, yes]
regions:
  filler: {filler=none: Had, else: What had}
  clause: "{subject} {verb}"
  object: {gap=no: "{object}"}
  preposition: "{preposition}"
  place: "{place}?"
