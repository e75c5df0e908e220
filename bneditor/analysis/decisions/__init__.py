"""What a solved influence diagram can tell: the worth of information, and of risk."""
