# Fixed after the pilot and before any edited run. docs/studies.md has the pilot and the planned power.
roles:
  listener: {name: the speech model, evidence: reared}

# A quarter of the pilot's licensing in each kind of question, and half of it in relative clauses. The losses that
# Zhou et al. report are about those shares of their accuracy above chance.
margins: {bits: 0.5}
claims:
  # The nine cells, as Zhou et al. conclude: each construction teaches itself, and matrix questions teach the other two.
  1:
    statement: Matrix questions teach matrix questions.
    published: "−6.8 points (GPT-2) and −7.5 (Llama)"
    checks: [{roles: &no_matrix [listener vs listener.no_matrix_questions], <<: &matrix {tests: [matrix], margin: 0.7}}]
  2:
    statement: Matrix questions teach embedded questions.
    published: "−3.5 and +4.8"
    checks: [{roles: *no_matrix, <<: &embedded {tests: [embedded]}}]
  3:
    statement: Matrix questions teach relative clauses.
    published: "−11.0 and −9.1"
    checks: [{roles: *no_matrix, <<: &relative {tests: [relative], margin: 0.25}}]
  4:
    statement: Embedded questions do not teach matrix questions.
    published: "+1.9 and −0.6"
    checks: [{roles: &no_embedded [listener vs listener.no_embedded_questions], <<: *matrix, expect: absent}]
  5:
    statement: Embedded questions teach embedded questions.
    published: "+0.3 and −4.8"
    checks: [{roles: *no_embedded, <<: *embedded}]
  6:
    statement: Embedded questions do not teach relative clauses.
    published: "+1.3 and +9.3"
    checks: [{roles: *no_embedded, <<: *relative, expect: absent}]
  7:
    statement: Relative clauses do not teach matrix questions.
    published: "−0.1 and −0.8"
    checks: [{roles: &no_relative [listener vs listener.no_relative_clauses], <<: *matrix, expect: absent}]
  8:
    statement: Relative clauses do not teach embedded questions.
    published: "−0.2 and +0.8"
    checks: [{roles: *no_relative, <<: *embedded, expect: absent}]
  9:
    statement: Relative clauses teach relative clauses.
    published: "−8.6 and −10.9"
    checks: [{roles: *no_relative, <<: *relative}]

  # A random removal should change nothing.
  10:
    statement: Removing text at random leaves matrix questions as they were.
    checks: [{roles: &random [listener vs listener.random_speech], <<: *matrix, expect: negligible}]
  11:
    statement: Removing text at random leaves embedded questions as they were.
    checks: [{roles: *random, <<: *embedded, expect: negligible}]
  12:
    statement: Removing text at random leaves relative clauses as they were.
    checks: [{roles: *random, <<: *relative, expect: negligible}]

  # If matrix questions teach through their dependency, and not through their wh-words, keeping the words is no help.
  13:
    statement: With their wh-words put last, matrix questions no longer teach matrix questions.
    checks: [{roles: &last [listener vs listener.wh_words_last], <<: *matrix}]
  14:
    statement: With their wh-words put last, they no longer teach embedded questions.
    checks: [{roles: *last, <<: *embedded}]
  15:
    statement: With their wh-words put last, they no longer teach relative clauses.
    checks: [{roles: *last, <<: *relative}]

  # The wide filter bounds the leak of this edit alone, so the same is not claimed of the other two.
  16:
    statement: A model that has met no embedded question still licenses the gaps in them.
    checks: [{roles: [listener.no_embedded_questions], <<: *embedded}]

  # The pilot has these two islands. In relative clauses it has no licensing in the complement to lose.
  17:
    statement: In matrix questions, there is less licensing in an adjunct than in a complement.
    checks: [{roles: [listener], tests: [matrix_island], margin: 0.1}]
  18:
    statement: In embedded questions, there is less licensing in an adjunct than in a complement.
    checks: [{roles: [listener], tests: [embedded_island], margin: 0.1}]
