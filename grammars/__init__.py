"""Possible actions in, a grammar out; generated text in, a typed step out."""
