# Futrell et al. 2021. A story is one text, and each of its words a region.
source: naturalstories/all_stories.tok
condition: story
word_a_row: {word: word, region: zone, order: zone}
stride: 512
