# Two of the 23 paradigms of Huebner et al. 2021. Their files are in lower case, with a space before the stop.
source: zorro/*.txt
lines: [bad, good]
capitalise: true
final_stop: attached
