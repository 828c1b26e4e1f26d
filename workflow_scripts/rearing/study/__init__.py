"""What any study is made of: its folder, arms, contrasts, human data, claims and verdicts."""
