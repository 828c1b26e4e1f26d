# The SAP benchmark (Huang et al. 2024), scored as its authors scored it.
source: sap/items_ClassicGP.csv
item: "{item}-{construction}"
cross:
  version: [unambiguous, ambiguous]
factors:
  construction: {condition=MVRR*: MVRR, condition=NPS*: NPS, condition=NPZ*: NPZ}
regions:
  sentence: {version=ambiguous: "{ambiguous}", else: "{unambiguous}"}
critical_word: {version=ambiguous: "{disambPositionAmb}", else: "{disambPositionUnamb}"}
leading_space: true
