"""`rearing doctor`: check and time the machine before it is given hours of training."""
