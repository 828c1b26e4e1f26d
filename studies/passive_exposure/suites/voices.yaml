# The boy saw the dog in the garden. / The dog was seen by the boy in the garden. As in Leong & Linzen, and within an
# n-gram's reach. Model-written, and not normed on people.
table: words/frames.tsv
cross:
  voice: [active, passive]
factors: [verbs, verb]
regions:
  sentence: {voice=active: "{one_first} {past} {other} {place}.", else: "{other_first} was {verb} by {one} {place}."}
