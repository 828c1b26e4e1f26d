# Write these before you see any score. A claim with `published: ...` is a replication, and any other a prediction.
margins: {bits: 0.5} # An effect whose whole interval lies below this counts as absent.
claims:
  1:
    statement: After "those", the model expects a plural noun.
    checks:
      - {roles: [NAME_network], tests: [those]}
  2:
    statement: It expects one less if it has never seen "those".
    checks:
      - {roles: [NAME_network vs NAME_network.NAME_no_those], tests: [those]}
  3:
    statement: The edit leaves "these" as it was.
    checks:
      - {roles: [NAME_network vs NAME_network.NAME_no_those], tests: [these], expect: negligible}
