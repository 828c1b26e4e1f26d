# Each word order, well formed and with its four corruptions.
# Model-written, and not normed on people.
table: words/aann.tsv
cross:
  order: [aann, anan, naan]
  form: [target, order_swap, no_article, no_modifier, no_numeral]
factors: {prefix_state: sound}
regions:
  prefix: "{prefix}"
  phrase:
    order=aann form=target: "{a/an} {adjective} {numeral} {noun}"
    order=aann form=order_swap: "{a/an} {numeral} {adjective} {noun}"
    order=aann form=no_article: "{adjective} {numeral} {noun}"
    order=anan form=target: "{a/an} {numeral} {adjective} {noun}"
    order=anan form=order_swap: "{a/an} {adjective} {numeral} {noun}"
    order=naan form=target: "{numeral} {adjective} {a/an} {noun}"
    order=naan form=order_swap: "{adjective} {numeral} {a/an} {noun}"
    order=naan form=no_modifier: "{numeral} {a/an} {noun}"
    order=naan form=no_numeral: "{adjective} {a/an} {noun}"
    form=no_article: "{numeral} {adjective} {noun}"
    form=no_modifier: "{a/an} {numeral} {noun}"
    form=no_numeral: "{a/an} {adjective} {noun}"
