"""LoRA training. Only this package imports torch, transformers and peft, which the extra `tune` installs."""
