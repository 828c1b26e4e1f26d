# Misra & Mahowald 2024: the 2,027 test items, in three word orders.
source: misra2024/items_*n.csv
selection: items.py:acceptable_items
item: "{idx}"
condition: "{order}_{form}"
cross:
  form: [target, order_swap, no_article, no_modifier, no_numeral]
factors:
  order: {file=items_aann: aann, file=items_anan: anan, file=items_naan: naan}
  prefix_state: "{prefix_state}"
regions:
  prefix: "{prefix}"
  phrase:
    form=target: "{construction}"
    form=order_swap: "{order_swap}"
    form=no_article: "{no_article}"
    form=no_modifier: "{no_modifier}"
    form=no_numeral: "{no_numeral}"
