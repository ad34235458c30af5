"""The small networks behind search: embedders and the reranker, run by ONNX Runtime without torch."""
