# All 34 suites of Hu et al. 2020.
source: syntaxgym/*.json
