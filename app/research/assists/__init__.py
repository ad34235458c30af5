"""The assisted strategy: wording rules, drafts and thresholds, for models that are measured to need them."""
