"""The training loss: likelihood and the constraints C1 to C3."""
