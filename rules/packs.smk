# Takes what the missing runs need, and gives a pack; or takes what a pack gave, and adds it to the store.
#
# `rearing pack` and `rearing merge` name the file.


rule write_pack:
    input:
        job(lambda w: packing_job()),
    log:
        f"{ROOT}/logs/write_pack.log",
    localrule: True
    conda:
        "../envs/training.yaml"
    shell:
        STEP


rule merge_pack:
    input:
        job(lambda w: merging_job()),
    log:
        f"{ROOT}/logs/merge_pack.log",
    localrule: True
    conda:
        "../envs/training.yaml"
    shell:
        STEP
