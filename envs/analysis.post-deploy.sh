#!/usr/bin/env bash
# Snakemake runs this in the new environment. The Snakefile sets REARING_PINS and REARING_PACKAGE.
set -euo pipefail
python -m pip install --quiet --constraint "$REARING_PINS" \
  chardet formulaic jinja2 langcodes markdown-it-py matplotlib mixedlm openpyxl pandas pillow pyarrow \
  pybtex pydantic pyyaml regex requests rich scipy statsmodels tqdm typer typst wordfreq

# The jobs run the very code that the Snakefile imported, whether that is a checkout or an installed wheel.
ln -s "$REARING_PACKAGE" "$(python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')/rearing"
printf '#!/bin/sh\nexec python -m rearing "$@"\n' >"$CONDA_PREFIX/bin/rearing"
chmod +x "$CONDA_PREFIX/bin/rearing"
