"""The onnx bench: the Vulkan engine beside ncnn, and on real models."""
