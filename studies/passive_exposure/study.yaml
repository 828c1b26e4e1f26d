label: Verbs whose passives were never heard
order: 7
by_default: false # The laptop scale names it under `also_run`.
scales:
  laptop: {models: {small: laptop_reared}, design: exposure}

# Each is the passive's surprisal less the active's, so an edit that enlarges the drop shows as a negative loss.
contrasts:
  drop:
    label: Passive drop at the participle
    suite: participles
    pair: [active, passive]
    regions: [participle]
    by: verbs
    preference: false # A model that knows the passive need not have a drop.
    targets: &targets {no_first_passives: first, no_second_passives: second}
  sentence_drop: {label: Passive drop of the sentence, suite: voices, pair: [active, passive], by: verbs, preference: false, targets: *targets}

edits:
  no_first_passives: {label: "no passive see, carry, find", actions: [{remove: first_passives}]}
  no_second_passives: {label: "no passive take, hear, send", actions: [{remove: second_passives}]}

detectors:
  first_passives:
    union: [passive]
    where: {verb: [see, carry, find]}
    search: '\b(am|is|are|was|were|be|been|being|get|got) (\w+ )?(seen|carried|found)\b'
  second_passives:
    union: [passive]
    where: {verb: [take, hear, send]}
    search: '\b(am|is|are|was|were|be|been|being|get|got) (\w+ )?(taken|heard|sent)\b'
