# Word lists for the hierarchy study. Model-written, and not normed on people.
#
#   bare        What did ASKED VERB  SUBJECT           eat ?
#   ecm         What did ASKED VERB  SUBJECT to        eat ?
#   cp          What did ASKED VERB  (that) SUBJECT    ate ?
#   double_ecm  What did ASKED VERB  SUBJECT to VERB SUBJECT to eat ?
#   double_cp   What did ASKED VERB  (that) SUBJECT VERBed (that) SUBJECT ate ?

asked: [you, we, they, Mary, John]

# see, hear and notice take both a bare infinitive and a CP; expect takes both ECM and a CP.
bare: [see, hear, notice, watch, make, let, help]
ecm: [expect, want, need, intend, require, allow, wish]
cp: {see: saw, hear: heard, notice: noticed, expect: expected, think: thought, believe: believed, say: said, suspect: suspected}

# Plain and past forms. The last five have a single form.
verbs:
  eat: ate
  take: took
  buy: bought
  bring: brought
  steal: stole
  carry: carried
  fix: fixed
  cut: cut
  hit: hit
  shut: shut
  split: split
  put away: put away

# A subject of one word, as object and subject form. Names have a single form.
pronouns: {him: he, her: she, Tom: Tom, Anna: Anna, Peter: Peter, Lucy: Lucy}

# Longer subjects are built from these, so that the wh-word stands 5 to 12 words from its verb in each condition.
nouns: [boy, girl, farmer, teacher, doctor, sailor, baker, driver, woman, man, student, neighbor]
adjectives: [young, old, tall, tired, quiet, friendly, clever, nervous]
short_phrases: [from the village, from the city, with the freckles, with the accent, in the raincoat, in the uniform]
long_phrases:
  - from the little fishing village
  - from the big northern city
  - with the long curly hair
  - with the soft foreign accent
  - in the bright yellow raincoat
  - in the dark blue uniform

# For the figure of trees. Heads count from 0, the root is its own head, and they follow UD English-EWT.
examples:
  bare: {sentence: "What did you see him eat ?", heads: [5, 3, 3, 3, 3, 3, 3]}
  ecm: {sentence: "What did you expect him to eat ?", heads: [6, 3, 3, 3, 3, 6, 3, 3]}
  cp: {sentence: "What did you think he ate ?", heads: [5, 3, 3, 3, 5, 3, 3]}
  double_ecm: {sentence: "What did you expect her to want him to eat ?", heads: [9, 3, 3, 3, 3, 6, 3, 6, 9, 6, 3]}
  double_cp: {sentence: "What did you believe she said he ate ?", heads: [7, 3, 3, 3, 5, 3, 7, 5, 3]}
