# For --sdm conda. training.post-deploy.sh installs the packages, at the versions of requirements.txt.
name: rearing-training
channels: [conda-forge]
dependencies: [python=3.11, pip]
