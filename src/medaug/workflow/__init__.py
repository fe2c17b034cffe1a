"""The launcher, the fork server, and every call into Snakemake."""
