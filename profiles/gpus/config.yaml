# --workflow-profile gpus, for a workstation. With more than one GPU, add --resources gpu=N.
# A job always locks the GPU that it uses. This profile keeps jobs from starting only to wait for one.
cores: all
resources:
  gpu: 1
set-resources:
  train: {gpu: "1 if input.checkpoint else 0"}
  predict: {gpu: 1}
  generate: {gpu: 1}
  filter_generations: {gpu: 1}
  find_names: {gpu: 1}

rerun-incomplete: true
max-checksum-file-size: 1GB
scheduler: greedy
