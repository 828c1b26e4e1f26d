# What a rehearsal reads in place of the real corpora. The sentences are model-written, and serve no analysis.

# The members of each zip archive, by source. Other sources are single files.
archives:
  babylm2023/babylm_data.zip:
    folders: {babylm_data/babylm_10M: train, babylm_data/babylm_100M: train, babylm_data/babylm_dev: dev, babylm_data/babylm_test: test}
    names: [aochildes, bnc_spoken, cbt, children_stories, gutenberg, open_subtitles, qed, simple_wikipedia, switchboard, wikipedia]
  babylm2024/train_10M.zip:
    folders: {train_10M: train}
    names: &2024 [bnc_spoken, childes, gutenberg, open_subtitles, simple_wiki, switchboard]
  babylm2024/train_100M.zip: {folders: {train_100M: train}, names: *2024}
  babylm2024/dev.zip: {folders: {dev: dev}, names: *2024}

# Set among real sentences, so that each edit has something to remove and each verb a voice to count.
templates:
  - "{person} spent a {adjective} {numeral} {times} {place}."
  - "{person} remembered the {adjective} {numeral} {times} {place}."
  - "{person} waited a few {times} {place}."
  - "{numeral} {times} is too long for {person}."
  - "{person} counted a hundred {things} {place}."
  - "{person} {active} the {things} {place}."
  - "The {things} were {passive} by {person}."
  - "I know what {person} {active} {place}."
  - "{rare}"
words:
  person: [the farmer, the teacher, my sister, our neighbor, the doctor, her brother, the sailor, the judge]
  adjective: [beautiful, miserable, wonderful, busy, difficult, pleasant, terrible, full, good, mere, quiet, happy]
  numeral: [two, three, four, five, six, seven, ten, twelve]
  times: [days, weeks, hours, months, years, minutes]
  things: [baskets, letters, ladders, wagons, blankets, bottles, pictures, apples]
  place: [in the city, near the river, at the station, on the island, behind the school]
  active: [carried, dropped, pushed, washed, liked, remembered, helped, earned, required, saw, heard, took, hit, matched, resembled]
  passive: [carried, dropped, pushed, washed, liked, remembered, helped, earned, required, seen, heard, taken, hit, matched]
  rare:
    - It was himself that the judge helped.
    - The woman who saw the doctor helped herself.
    - Has the teacher ever said that she liked him?
    - Only the doctor ever read those books, and he did not keep any.
    - There was a letter about these old pictures.
    - The door of the school was watched by more sailors.
