# --workflow-profile slurm. docs/cluster.md says how to add your account and partitions.
executor: slurm
jobs: 100
local-cores: 4  # for downloads and API calls, which stay on the submitting host
retries: 2  # each with more memory and time; training goes on from its last snapshot
latency-wait: 60
show-failed-logs: true
slurm-status-command: squeue  # sacct hangs in silence where there is no accounting
set-resources:
  train:
    gpu: "1 if input.checkpoint else 0"  # transformers only

rerun-incomplete: true
max-checksum-file-size: 1GB
scheduler: greedy
