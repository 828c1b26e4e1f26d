# Model-written, and not normed on people.
cross: {sound: [vowel, consonant]}
regions:
  context: "{context} an"
  word: {sound=vowel: "{vowel}", else: "{consonant}"}
