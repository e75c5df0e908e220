"""Networks as the objects of other Python libraries, which are imported only when asked for."""
