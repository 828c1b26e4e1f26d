# The boy had for the first time seen the dog. / The boy was for the first time seen by the dog.
# Four words part the auxiliary from the participle, so no 5-gram sees both. Each verb has the same 70 frames.
# Model-written, from words that are single tokens of the laptop corpus, and not normed on people.
table: words/frames.tsv
cross:
  voice: [active, passive]
factors: [verbs, verb]
regions:
  subject: "{one_first}"
  auxiliary: {voice=active: had, else: was}
  adverbial: "{adverbial}"
  participle: "{verb}"
  rest: {voice=active: "{other}.", else: "by {other}."}
