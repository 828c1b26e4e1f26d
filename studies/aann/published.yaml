# Misra & Mahowald 2024: means over their seeds on their 2,027 items, recomputed from the scores that they released.
# Accuracy is by SLOR, in percent, for each word order tested. Their random control is matched to the balance ablation.
unedited: {aann: 70.3, anan: 0.4, naan: 0.2, slor: 2.156}
no_aann: {aann: 47.3, anan: 0.5, naan: 0.2, slor: 1.706}
anan: {aann: 30.0, anan: 25.6, naan: 0.1}
naan: {aann: 43.8, anan: 0.6, naan: 36.6}
anan_300: {aann: 66.6, anan: 2.9}
naan_300: {aann: 67.7, naan: 6.6}
no_aann_dt_ann: {aann: 43.8, slor: 1.692}
no_aann_a_few: {aann: 33.6, slor: 1.285}
no_aann_measure: {aann: 36.6, slor: 1.367}
no_aann_balance: {aann: 34.6, slor: 1.291}
no_aann_random: &no_aann_random {aann: 46.8, slor: 1.728}
no_aann_random_large: *no_aann_random
dt_ann: {aann: 71.1, slor: 2.146}
a_few: {aann: 68.7, slor: 2.048}
measure: {aann: 66.4, slor: 2.041}
random: &random {aann: 70.5, slor: 2.121}
random_large: *random
low_all: {slor: 1.902}
high_all: {slor: 2.078}
low_adjective: {slor: 1.854}
high_adjective: {slor: 2.026}
low_numeral: {slor: 1.957}
high_numeral: {slor: 1.982}
low_noun: {slor: 1.854}
high_noun: {slor: 1.974}
