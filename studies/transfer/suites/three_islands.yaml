# *What did Grandma leave because you want to make __ next time?   against   What did Grandma really say you want to make __ ...
# A random 96 of the object items of three_constructions, in an adjunct island or in a complement that is as far from the filler.
table: words/objects.tsv
cross:
  construction: [matrix, embedded, relative]
  structure: [complement, adjunct]
  filler: [none, wh]
  gap: [no, yes]
regions:
  opening: {construction=embedded: "{knowing}", construction=relative: "{pointing}"}
  filler:
    construction=relative filler=wh: that
    construction=relative: and
    filler=wh: "{wh}"
    construction=embedded: that
  bridge:
    construction=matrix structure=complement: did Grandma really say
    construction=matrix: did Grandma leave because
    structure=complement: Grandma really said
    else: Grandma left because
  clause: "{statement}"
  pronoun: {gap=no: "{pronoun}"}
  next: {gap=yes: "{next}"}
  end:
    construction=matrix gap=no: "{next} {rest}?"
    construction=matrix: "{rest}?"
    gap=no: "{next} {rest}."
    else: "{rest}."
capitalise: true
roles: {filler: filler, site: pronoun, postgap: next}
