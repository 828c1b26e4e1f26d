# Misra & Mahowald 2024: the 3,597 unseen AANNs that people rated, acceptable or not.
source: misra2024/items_aann.csv
selection: items.py:rated_items
item: "{idx}"
condition: target
factors: [prefix_state]
regions: {prefix: "{prefix}", phrase: "{construction}"}
