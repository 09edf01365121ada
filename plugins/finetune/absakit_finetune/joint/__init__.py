"""The joint network: it reads a text once, and finds and judges every opinion in it."""
