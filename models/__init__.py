"""The model catalog, conversion to GGUF, the llama.cpp engine and tuning."""
