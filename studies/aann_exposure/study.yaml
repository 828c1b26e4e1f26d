label: The AANN construction in a child-sized corpus
order: 8
by_default: false # The laptop scale names it under `also_run`.
scales:
  laptop: {models: {small: laptop_reared}, design: exposure}

# The edits no_aann and a_few are those of the study `aann`.
contrasts:
  margin: # The well-formed phrase's SLOR, less the mean of its four corruptions'.
    {label: AANN margin, suite: plain_aanns, interaction: {status: [well_formed, corrupted]}, regions: [phrase], measure: slor}
  accuracy: # The authors' measure: it beats all four. Chance is 20%.
    label: AANN accuracy
    suite: plain_aanns
    formula: >-
      [(2;%target%) < (2;%order_swap%)] & [(2;%target%) < (2;%no_article%)] & [(2;%target%) < (2;%no_modifier%)]
      & [(2;%target%) < (2;%no_numeral%)]
    regions: [phrase]
    measure: slor
