"""taco-loader beside decord and torchcodec."""
