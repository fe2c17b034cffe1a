"""The DKE-Research paper on NLI4CT."""
