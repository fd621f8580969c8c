"""The CycleGAN: networks, losses and the training loop."""
