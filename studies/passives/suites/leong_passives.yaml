# Leong & Linzen 2023. Verb and frame are no key, so an item is a row of the file.
source: leong2023/test_sentences.csv
item: "{row}"
cross:
  voice: [active, passive]
factors: {verb: "{verb}", verb_class: "{verb_class}", frame: "{frame_no}"}
regions:
  sentence: {voice=active: "{active}", else: "{passive}"}
