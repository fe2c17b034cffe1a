# Snakemake uses this profile unless --workflow-profile names another.
cores: all
rerun-incomplete: true  # after a kill, the same command goes on
max-checksum-file-size: 1GB  # so that a file which was only touched reruns nothing
scheduler: greedy  # the solver takes longer than many jobs do
