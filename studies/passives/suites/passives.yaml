# Leong & Linzen's 28 verbs, each in the five frames of its class.
# Model-written, and not normed on people.
table: words/passives.tsv
cross:
  voice: [active, passive]
factors: [verb, verb_class, frame]
regions:
  sentence: {voice=active: "{active}", else: "{passive}"}
