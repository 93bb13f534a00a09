"""Our own CART, the companion equation and the stand-in tree."""
