# PoSH-Bench's nine suites (Yang et al. 2026), judged as its authors judge them: by mean surprisal a token.
source: posh/*.txt
lines: [bad, good]
per_token: true
