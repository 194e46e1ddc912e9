"""The CPU engine: the merged model as int8 ONNX graphs, prepared once and run by ONNX Runtime."""
