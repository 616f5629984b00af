"""Tables and term lists, as other programs take them."""
