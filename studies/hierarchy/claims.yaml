# Kennedy 2025. The poster has no coefficients, and its stimuli were not found: this is a conceptual replication.
roles:
  encoder: {name: the encoder}
# A tenth of one tree edge: between two conditions, and over the five phrases from the smallest complement to the largest.
# Five points of UUAS or link rate.
margins: {distance: 0.1, distance a phrase: 0.02, UUAS: 0.05, link rate: 0.05}
claims:
  1:
    statement: The probe recovers dependency trees from BERT, far above the linear baseline.
    published: a premise, with no number
    checks:
      - {roles: [encoder], tests: [uuas over linear], above: 0.2}
  2:
    statement: The probe links the wh-word and its verb in a minority of the stimuli.
    published: "4,034 of about 18,200 (misprinted on the poster), or 22.1%"
    values:
      - {label: "BERT’s probe links a wh-word and its verb", published: 0.221, unit: Correlation or share, role: encoder, test: link rate below half, plus: 0.5, times: -1}
    checks:
      - {roles: [encoder], tests: [link rate below half]}
  3:
    statement: With linear distance accounted for, the bare infinitive has a shorter distance than each other condition.
    published: significant
    checks:
      - {roles: [encoder], tests: ["* over bare"]}
  4:
    statement: Among single embeddings, ECM is longer than the bare infinitive.
    published: significant
    checks:
      - {roles: [encoder], tests: ["ecm over bare, single"], only: published}
      - {roles: [encoder], tests: [ecm over bare], only: robust}
  5:
    statement: Among single embeddings, ECM is shorter than the full CP.
    published: significant
    checks:
      - {roles: [encoder], tests: ["cp over ecm, single"], only: published}
      - {roles: [encoder], tests: [cp over ecm], only: robust}
  6:
    statement: The link is found less often in double embeddings (which is how we read the poster's "accuracy").
    published: no number
    checks:
      - {roles: [encoder], tests: [link rate single over double]}
  7:
    statement: The distance follows the size of the complement, so BERT encodes that hierarchy to some degree.
    published: the first conclusion, with no number
    checks:
      - {roles: [encoder], tests: [size slope]}
  8:
    statement: A probe trained only on dependencies is sensitive to constituency (tested against probes that cannot know it).
    published: the second conclusion, with no number
    checks:
      - {roles: [encoder], tests: [size slope beyond untrained encoder, size slope beyond layer 0], only: robust}
