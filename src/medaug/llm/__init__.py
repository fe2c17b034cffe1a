"""Requests to a local or remote language model, with a reply cache and a spending cap."""
