# Off until it is named: snakemake --config run=reading_times
label: Surprisal and reading times
order: 10
by_default: false

scales:
  demo: {models: {gpt2: gpt2, small: demo_larger, trigram: demo_3gram}}
  laptop: {models: {gpt2: gpt2, small: laptop_larger, trigram: laptop_3gram}}
  lean: {models: {gpt2: gpt2, small: lean_100M}}
  paper: {models: {gpt2: gpt2, small: gpt2_100M}}

human:
  source: naturalstories/processed_wordinfo.tsv
  suite: natural_stories
  measure: meanItemRT
  by_region: true
  means: true
  columns: {region: zone}
  skip_first: 2 # They have no spillover.

contrasts:
  garden_path:
    {label: Garden-path effect, suite: garden_paths, pair: [unambiguous, ambiguous], regions: [critical], by: construction}
