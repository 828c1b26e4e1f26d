# They stayed there for a happy three days, and Misra & Mahowald's four corruptions of the phrase.
# Model-written, and not normed on people. Each word of the phrase is one token of the laptop corpus.
table: words/phrases.tsv
cross:
  form: [target, order_swap, no_article, no_modifier, no_numeral]
factors:
  status: {form=target: well_formed, else: corrupted}
regions:
  prefix: "{prefix}"
  phrase:
    form=target: "a {adjective} {numeral} {noun}"
    form=order_swap: "{a/an} {numeral} {adjective} {noun}"
    form=no_article: "{adjective} {numeral} {noun}"
    form=no_modifier: "{a/an} {numeral} {noun}"
    form=no_numeral: "a {adjective} {noun}"
