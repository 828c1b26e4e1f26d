# The edits were chosen for their large effects, on a pilot with other seeds. So this shows the method and tests nothing.
label: "A demonstration: rearing without a word"
order: 0
scales:
  demo: {models: {network: demo_reared}}
design: {runs: 8, edits: [no_those, no_an, random_text]}
detectors:
  those: {tokens: [{match: [{LOWER: those}]}]}
  an: {tokens: [{match: [{LOWER: an}]}]}
edits:
  no_those: {label: no “those”, actions: [{remove: those}]}
  no_an: {label: no “an”, actions: [{remove: an}]}
  random_text: {label: random removal, actions: [{remove_random: an}]}
contrasts:
  plural: {label: The preference for a plural after “those”, suite: after_those, pair: [plural, singular], regions: [noun]}
  vowel: {label: The preference for a vowel after “an”, suite: after_an, pair: [vowel, consonant], regions: [word]}
