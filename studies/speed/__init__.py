"""The throughput of medaug and of its peers."""
