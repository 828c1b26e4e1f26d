# Misra & Mahowald 2024: each of their runs' means on their 2,027 items, recomputed from the scores that they released.
# A list is by seed: 42, 211 and 1024. Under a word order is the accuracy on it by SLOR, in percent, and under `slor` the
# mean SLOR of the well-formed AANNs. Their random control is matched to the balance ablation.
unedited: {aann: [74.2, 69.3, 67.3], anan: [0.4, 0.3, 0.4], naan: [0.2, 0.2, 0.1], slor: [2.372, 1.986, 2.111]}
no_aann: {aann: [45.0, 49.6, 47.4], anan: [1.0, 0.2, 0.2], naan: [0.0, 0.2, 0.4], slor: [1.684, 1.836, 1.599]}
anan: {aann: [25.9, 32.0, 32.1], anan: [29.6, 19.0, 28.2], naan: [0.1, 0.1, 0.1]}
naan: {aann: [39.3, 43.9, 48.2], anan: [0.6, 0.6, 0.6], naan: [36.8, 34.6, 38.2]}
anan_300: {aann: [66.5], anan: [2.9]}
naan_300: {aann: [67.7], naan: [6.6]}
no_aann_dt_ann: {aann: [40.8, 43.2, 47.4], slor: [1.677, 1.67, 1.729]}
no_aann_a_few: {aann: [31.4, 34.6, 34.7], slor: [1.247, 1.245, 1.363]}
no_aann_measure: {aann: [35.1, 38.6, 36.1], slor: [1.309, 1.403, 1.387]}
no_aann_balance: {aann: [33.4, 38.3, 32.0], slor: [1.223, 1.291, 1.358]}
no_aann_random_large: {aann: [48.2, 43.7, 48.5], slor: [1.782, 1.662, 1.741]}
dt_ann: {aann: [69.7, 70.8, 72.9], slor: [2.206, 2.079, 2.153]}
a_few: {aann: [68.3, 66.1, 71.7], slor: [2.09, 1.932, 2.123]}
measure: {aann: [69.0, 63.2, 67.0], slor: [2.041, 2.009, 2.075]}
random_large: {aann: [72.1, 65.1, 74.4], slor: [2.183, 2.015, 2.166]}
low_all: {slor: [1.979, 1.817, 1.911]}
high_all: {slor: [2.006, 2.154, 2.074]}
low_adjective: {slor: [1.817, 1.958, 1.788]}
high_adjective: {slor: [2.019, 2.008, 2.052]}
low_numeral: {slor: [2.009, 1.901, 1.96]}
high_numeral: {slor: [1.973, 2.109, 1.864]}
low_noun: {slor: [1.817, 1.958, 1.788]}
high_noun: {slor: [2.02, 1.902, 2.001]}
