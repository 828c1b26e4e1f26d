# What do you want to make __ next time?   I know what you want to make __ ...   That's the cake that you want to make __ ...
# Each item is one clause in all three constructions. Four words or more part the filler from the gap, so no 5-gram sees both.
# Model-written, from words that are frequent in speech to children, and not normed on people.
table: words/clauses.tsv
cross:
  construction: [matrix, embedded, relative]
  filler: [none, wh]
  gap: [no, yes]
factors: [position]
regions:
  opening: {construction=embedded: "{knowing}", construction=relative: "{pointing}"}
  filler:
    construction=relative filler=wh: that
    construction=relative: and
    filler=wh: "{wh}"
    construction=embedded: that
  clause: {construction=matrix: "{question}", else: "{statement}"}
  pronoun: {gap=no: "{pronoun}"}
  next: {gap=yes: "{next}"} # The word after a gap. Where a pronoun fills the place, it is part of the end.
  end:
    construction=matrix gap=no: "{next} {rest}?"
    construction=matrix: "{rest}?"
    gap=no: "{next} {rest}."
    else: "{rest}."
capitalise: true
roles: {filler: filler, site: pronoun, postgap: next}
