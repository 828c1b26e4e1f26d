# Word lists for the hierarchy study. Model-written, and not normed on people.
#
#   bare        What did ASKED (ADVERB) VERB  him           eat ?
#   ecm         What did ASKED (ADVERB) VERB  him to        eat ?
#   cp          What did ASKED (ADVERB) VERB  (that) he     ate ?
#   double_ecm  What did ASKED (ADVERB) VERB  her to INNER him to eat ?
#   double_cp   What did ASKED (ADVERB) VERB  (that) she INNER (that) he ate ?
#
# Each embedded subject is a pronoun, as on the poster. The words that vary the distance from the wh-word to its verb,
# from 5 to 10, all stand in the main clause.

asked:
  [you, Mary, John, Anna, Peter,
  the teacher, the doctor, your father, your sister, the neighbors,
  the young teacher, the old doctor, your older brother, your best friend, the new neighbors,
  the two young teachers, the kind old doctor, your two older brothers, your oldest school friend, the nice new neighbors]
adverbs: ["", really, actually, in fact]

# Each ECM verb takes an expletive, as in "expect there to be", and none is a verb of object control.
# see, hear and notice take a bare infinitive or a CP. expect, believe, assume and suppose take ECM or a CP.
matrix:
  bare: [see, hear, notice, watch, make, let, help, have]
  ecm: [expect, want, need, intend, prefer, believe, know, assume, suppose, understand]
  cp: [see, hear, notice, expect, believe, assume, suppose, think, say, suspect]
  # One can believe or hear that someone wants or said something. One can hardly need someone to intend it.
  double_ecm: [expect, believe, know, assume, suppose, understand]
  double_cp: [hear, believe, assume, suppose, think, say, suspect]
inner:
  double_ecm: [want, expect, need]
  double_cp: [said, thought, claimed]

# Plain and past forms. Each can name a habit, which "believe him to eat" needs. The last three have a single form.
verbs:
  eat: ate
  buy: bought
  sell: sold
  bring: brought
  wear: wore
  grow: grew
  write: wrote
  carry: carried
  fix: fixed
  cut: cut
  read: read
  hit: hit

# Object and subject forms.
pronouns: {him: he, her: she, them: they, us: we, me: I}

# For the figure of trees. Heads count from 0, the root is its own head, and they follow UD English-EWT.
examples:
  bare: {sentence: "What did you see him eat ?", heads: [5, 3, 3, 3, 3, 3, 3]}
  ecm: {sentence: "What did you expect him to eat ?", heads: [6, 3, 3, 3, 3, 6, 3, 3]}
  cp: {sentence: "What did you think he ate ?", heads: [5, 3, 3, 3, 5, 3, 3]}
  double_ecm: {sentence: "What did you expect her to want him to eat ?", heads: [9, 3, 3, 3, 3, 6, 3, 6, 9, 6, 3]}
  double_cp: {sentence: "What did you believe she said he ate ?", heads: [7, 3, 3, 3, 5, 3, 7, 5, 3]}
